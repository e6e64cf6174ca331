- id: citepack-guard
  name: citepack guard
  description: Refuse a commit that changes files outside the role's boundary.
  entry: citepack guard --staged
  language: python
  # pre-commit's own file list leaves out deletions, so the guard asks git itself.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0  # the first to know that stage by this name
- id: citepack-check
  name: citepack check --diff
  description: Refuse a commit that leaves a use of what it removed, or makes a fact or a page stale.
  entry: citepack check --diff
  language: python
  pass_filenames: false
  always_run: true
  verbose: true  # or pre-commit hides the warnings, the companions and the tests of a pass
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
