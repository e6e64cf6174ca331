"""Words that carry no information about where in a repository to look."""

FILLER = frozenset(
    """
    a about above actually after again all also although always am an and another any anything are
    aren as at be because been before being below between both but by can cannot could couldn did
    didn do does doesn doing don done down during each either else even ever every few for from
    further get gets got had has have having he hello her here hi him his how however i if in
    instead into is isn it its itself just know let like ll may maybe me might more most much must
    my need needs no nor not now of off on once one only or other our out over own perhaps please
    probably quite rather re really same see seem seems shall she should shouldn since so some
    something still such sure than thank thanks that the their them then there these they thing
    things think this those though through thus to too under until up us ve very want was wasn way
    we well were what when where whether which while who why will with within without won would
    yet you your com http https www github org
    """.split()
)

OF_LINKS = frozenset({"http", "https", "github"})
"""Filler among a report's links, but the subject of a line such as "http timeout"."""

VAGUE = frozenset(
    """
    add adjust app better broken bug bugs change changes clean cleanup code codebase correct
    crash edit error errors everything fail failing fails faster file files fix fixes function
    functions help improve issue issues make modify nice problem problems project refactor
    remove repair repo repository review rewrite script scripts source stuff test tests tidy
    update upgrade work working works wrong py python js javascript ts tsx typescript go rs rust
    java md json yaml
    slow weird bad buggy messy ugly faulty quicker optimize optimise
    handled implemented defined located happen happens
    고쳐 고쳐줘 고쳐주세요 수정 수정해 수정해줘 수정해주세요 바꿔 바꿔줘 해줘 해주세요
    파일 파일을 파일들 코드 코드를 이거 이것 그거 저거 좀 버그 버그를 오류 에러
    업데이트 개선 개선해줘 전부 모두
    """.split()
)
"""Words of a request that name neither a feature nor a place."""
