"""Where programs keep a user's credentials."""

import glob
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from citepack.changes.agent_presets import PRESETS
from citepack.core import globs

# A place starts at the home folder or at a variable, and may hold `*` and `{a,b}`.
STORES = (
    # Keys and keyrings
    *("~/.ssh", "~/.gnupg", "$GNUPGHOME", "~/.pki", "$XDG_DATA_HOME/{keyrings,kwalletd,gnupg,pki}"),
    *("~/.gnome2/keyrings", "$XDG_DATA_HOME/{python_keyring,gopass,pass}", "~/.password-store"),
    *("$PASSWORD_STORE_DIR", "$XDG_CONFIG_HOME/{op,1Password,Bitwarden*,keepassxc,sops,age}"),
    *("~/.{op,1password,vault-token,Xauthority,env,secrets}", "$XAUTHORITY", "$SSH_AUTH_SOCK"),
    # Clouds and clusters
    *("~/.{aws,azure,kube,docker,dockercfg,oci,aliyun,s3cfg,boto,gsutil,mc,fly,wrangler,railway}",),
    *("~/.{databrickscfg,snowflake,snowsql,cloudflared,kaggle,modal.toml,sentryclirc,doppler}",),
    *("$XDG_CONFIG_HOME/{gcloud,doctl,hcloud,scw,linode-cli,openstack,rclone,argocd,netlify}",),
    *("$XDG_CONFIG_HOME/{.wrangler,stripe,ngrok,kaggle,configstore/firebase-tools.json}",),
    *("$AWS_SHARED_CREDENTIALS_FILE", "$AWS_CONFIG_FILE", "$AZURE_CONFIG_DIR", "$CLOUDSDK_CONFIG"),
    *("$KUBECONFIG", "$DOCKER_CONFIG", "$DOCKER_CERT_PATH", "$RCLONE_CONFIG", "$BOTO_CONFIG"),
    *("$OCI_CLI_CONFIG_FILE", "$DATABRICKS_CONFIG_FILE", "$KAGGLE_CONFIG_DIR"),
    *("$XDG_DATA_HOME/com.vercel.cli", "~/.minikube/{profiles,certs,*.key}"),
    *("$XDG_CONFIG_HOME/{containers/auth.json,helm/registry}", "$HELM_REGISTRY_CONFIG"),
    *("$XDG_RUNTIME_DIR/{containers/auth.json,keyring,gnupg,bus}",),
    *("~/.terraform.d/credentials.tfrc.json", "{~/.pulumi,$PULUMI_HOME}/credentials.json"),
    # Git hosts and package registries
    *("~/.{git-credentials,git-credential-cache,gcm}", "$XDG_CACHE_HOME/git/credential"),
    *("$XDG_CONFIG_HOME/{git/credentials,gh,glab-cli,hub,tea}", "$GH_CONFIG_DIR"),
    *("$GLAB_CONFIG_DIR", "~/{.netrc,_netrc,.authinfo,.authinfo.gpg,.pypirc}", "$NETRC"),
    *("{~/.cargo,$CARGO_HOME}/credentials{,.toml}", "{~/.gem,$XDG_DATA_HOME/gem}/credentials"),
    *("{~/.composer,$XDG_CONFIG_HOME/composer,$COMPOSER_HOME}/auth.json", "~/.hex/hex.config"),
    *("{$XDG_CONFIG_HOME/pypoetry,$POETRY_CONFIG_DIR}/auth.toml", "$XDG_DATA_HOME/uv/credentials"),
    *("~/.m2/settings-security.xml", "~/.{ivy2,sbt}/.credentials", "~/.pub-cache/credentials.json"),
    *("$XDG_CONFIG_HOME/dart/pub-{credentials,tokens}.json", "$UV_CREDENTIALS_DIR"),
    *("{~/.huggingface,$XDG_CACHE_HOME/huggingface,$HF_HOME}/{token,stored_tokens}",),
    # Databases
    *("~/.{pgpass,pg_service.conf,my.cnf,mylogin.cnf,dbt/profiles.yml}", "$PGPASSFILE"),
    *("$PGSERVICEFILE", "~/.postgresql/*.key"),
    # Browsers, mail and chat
    *("~/.{mozilla,librewolf,thunderbird,zen,msmtprc}", "$CHROME_USER_DATA_DIR"),
    *("{$XDG_CONFIG_HOME,$CHROME_CONFIG_HOME}/{google-chrome*,chromium}",),
    *("$XDG_CONFIG_HOME/{mozilla,BraveSoftware,microsoft-edge*,vivaldi*,opera,opera-*}",),
    *("$XDG_CONFIG_HOME/{Slack,discord,Signal}", "$XDG_DATA_HOME/{qutebrowser,epiphany}"),
    *("~/snap/{firefox,chromium,brave,opera,thunderbird}", "~/.var/app"),
    # Agents and editors
    *(place for preset in PRESETS.values() for place in preset.places),
    *("~/.claude.json.*", "~/.{copilot,continue,codeium,qwen,cline,factory,ollama/id_ed25519}"),
    *("$XDG_CONFIG_HOME/{github-copilot,Claude,claude,anthropic,goose,io.datasette.llm}",),
    *("$XDG_CONFIG_HOME/{Code,Code - *,VSCodium,Cursor,Windsurf}/User/globalStorage",),
    *("$XDG_DATA_HOME/{amp,amazon-q}",),
    # Histories
    *("~/.{*_history,history,histfile,zhistory,dbshell,viminfo,lesshst}", "$HISTFILE"),
    *("~/.{bash,zsh}_sessions", "$ZDOTDIR/.{zsh_history,zhistory,histfile}", "$PSQL_HISTORY"),
    *("$XDG_DATA_HOME/{fish/fish_history,atuin,mcfly,powershell/PSReadLine}", "$MYSQL_HISTFILE"),
    *("{$XDG_STATE_HOME,$XDG_DATA_HOME}/{*_history,*/history}", "$NODE_REPL_HISTORY"),
    *("$XDG_CONFIG_HOME/nushell/history.*", "~/.ipython/*/history.sqlite", "$PYTHON_HISTORY"),
)
# Builds and shells need these files, which hold a credential among their other settings.
SETTINGS_FILES = (
    *("~/.gitconfig", "$XDG_CONFIG_HOME/git/config", "$GIT_CONFIG_GLOBAL", "~/.hgrc"),
    *("~/.{npmrc,yarnrc,yarnrc.yml,bunfig.toml}", "$XDG_CONFIG_HOME/{npm/npmrc,pnpm/rc}"),
    *("$NPM_CONFIG_USERCONFIG", "$npm_config_userconfig", "$PIP_CONFIG_FILE", "$UV_CONFIG_FILE"),
    *("{~/.pip,$XDG_CONFIG_HOME/pip}/pip.conf", "$XDG_CONFIG_HOME/{uv/uv.toml,pdm/config.toml}"),
    *("~/.{condarc,mambarc,gemrc,bundle/config,Renviron}", "$CONDARC", "$BUNDLE_USER_CONFIG"),
    *("{~/.cargo,$CARGO_HOME}/config{,.toml}", "$XDG_CONFIG_HOME/go/env", "$GOENV"),
    *("~/.m2/settings.xml", "{~/.gradle,$GRADLE_USER_HOME}/gradle.properties"),
    *("{~/.nuget,$XDG_CONFIG_HOME}/NuGet/[Nn]u[Gg]et.[Cc]onfig", "~/.{curlrc,wgetrc,terraformrc}"),
    *("$TF_CLI_CONFIG_FILE", "$XDG_CONFIG_HOME/{helm/repositories.yaml,nix/nix.conf}"),
    *("~/.{profile,bash_profile,bashrc,bash_aliases,envrc}", "$XDG_CONFIG_HOME/environment.d/*"),
    *("{~,$ZDOTDIR}/.{zshenv,zprofile,zshrc}", "$XDG_CONFIG_HOME/fish/{config.fish,conf.d/*}"),
)
_XDG_DEFAULTS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "XDG_CACHE_HOME": ".cache",
}
_MAX_FOLDERS_SEARCHED = 100  # for links, in each store: a browser's profile has thousands


def expand(place: str, variables: Mapping[str, str]) -> list[str]:
    """The paths that a place without wildcards stands for. An XDG default comes last."""
    home = os.path.expanduser("~")
    start, slash, rest = place.partition("/")
    if start == "~":
        return [home + slash + rest]
    name = start.removeprefix("$")
    starts = [os.path.expanduser(one) for one in variables.get(name, "").split(os.pathsep) if one]
    starts += [os.path.join(home, _XDG_DEFAULTS[name])] if name in _XDG_DEFAULTS else []
    return [one + slash + rest for one in starts]


def existing(places: tuple[str, ...], variables: Mapping[str, str]) -> list[Path]:
    found = []
    for pattern in (one for place in places for one in globs.alternatives(place.rstrip("/"))):
        start, slash, rest = pattern.partition("/")
        for folder in expand(start, variables):
            found += sorted(glob.glob(glob.escape(folder) + slash + rest))
    return [Path(path).absolute() for path in dict.fromkeys(found) if os.path.exists(path)]


def links_in(store: Path) -> Iterator[Path]:
    """Dotfile managers fill a store with links to files that they keep elsewhere."""
    for folder, folders, files in islice(os.walk(store), _MAX_FOLDERS_SEARCHED):
        paths = (Path(folder, name) for name in (*folders, *files))
        yield from (path for path in paths if os.path.islink(path) and os.path.exists(path))
