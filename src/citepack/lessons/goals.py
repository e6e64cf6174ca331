"""Parses a goal such as "pandas in three days" or "pandas 3일 과정", with no model."""

import re
from typing import Literal

from msgspec import Struct

from citepack.core.errors import InputError, LimitError
from citepack.core.text import nfc, well_formed

Level = Literal["beginner", "advanced"]
_MAX_CHARS = 2_000

_NUMBERS = {
    name: number
    for number, names in enumerate(
        (
            "one a an 한 일",
            "two 두 이",
            "three 세 삼",
            "four 네 사",
            "five 다섯 오",
            *"six seven eight nine ten eleven twelve thirteen fourteen".split(),
        ),
        1,
    )
    for name in names.split()
} | {"a couple of": 2, "a few": 3, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90}
_DAYS = {"day": 1, "일": 1, "week": 7, "주일": 7, "주": 7, "month": 30, "개월": 30, "달": 30}
_MINUTES = {"minute": 1, "min": 1, "분": 1, "hour": 60, "hr": 60, "h": 60, "시간": 60}
_PHRASES = {
    "half an hour": "30 minutes",
    "weekend": "2 days",
    "fortnight": "14 days",
    "today": "1 day",
    "주말": "2일",
    "하루": "1일",
    "이틀": "2일",
    "사흘": "3일",
    "나흘": "4일",
    "닷새": "5일",
    "열흘": "10일",
}
_DAILY = r"(?:\s+(?:a|per|each)\s+day\b)"
_SPAN = (
    r"(?P<each>매일\s*)?(?<![\w.])(?P<count>\d{1,4}(?:\.\d+)?|"
    rf"(?:{'|'.join(_NUMBERS)})(?:(?<![a-z])|\b))[\s-]*"
    rf"(?P<unit>{'|'.join([*_DAYS, *_MINUTES])})s?(?![a-z])"
    rf"(?:간|동안|짜리|만에|안에|내에|에|씩)?(?![가-힣](?<![과코완안만동]))(?P<daily>{_DAILY})?"
)
_LEVELS: dict[Level, str] = {
    "beginner": "beginner beginners basic basics intro introduction fundamentals scratch "
    "기초 입문 초급 초보 초보자 기본 처음",
    "advanced": "advanced expert 고급 심화",
}
_FILLER = """
    a about an at be become better build by can could course crash create curriculum do for from
    get give good help how i i'd i'm in into know learn lesson lessons like make master me my need
    new of on over path plan please practice practise quick quickly should show some start started
    study teach the this to tutorial understand up use using want what with within work working
    would you
    과정 코스 강의 강좌 수업 레슨 커리큘럼 학습 공부 계획 로드맵 경로 완성 마스터 사용 사용법
    활용 방법 좀 안 만 동안 내 이 안에 만에 대해 대한 위한 저 나 우리 와 과 랑 가
"""
_KOREAN_VERBS = (
    "배우|배워|배울|만들|가르|알려|익히|싶|추천|짜|해[줘주보]|하고|하기|줘|주세요|부탁|끝내"
    "|(?:공부|학습|시작|사용|마스터)[하해]"
)
_PARTICLES = r"(?:으로|에서|부터|까지|을|를|은|는|의|로|에|용)$"
_CLAUSE_BREAKS = (
    r"[,;&/]|\s\+\s|\b(?:and|then|plus|그리고|및)\b"
    r"|(?:(?<=[a-z가-힣]{2})(?<![결효성통])(?:이랑|랑|와|과))(?=\s)"
)
_GLOSSARY = """
    python=파이썬 pandas=판다스 numpy=넘파이 citepack=사이트팩 data=데이터 analysis=분석
    function=함수 list=리스트 dictionary=딕셔너리 string=문자열 loop=반복문 class=클래스
    error=오류 exception=예외 plot=그래프 chart=차트 visualization=시각화 file=파일 test=테스트
    dataframe=데이터프레임 regex=정규식 onboarding=온보딩 repository=저장소 variable=변수
    generator=제너레이터 merge=병합 automation=자동화
"""


class Topic(Struct, frozen=True):
    """A word of the goal, with its other spellings."""

    word: str
    spellings: tuple[str, ...]


class Goal(Struct, frozen=True):
    text: str
    clauses: list[list[Topic]]
    days: int | None
    minutes: int | None
    """The total time allowed."""
    level: Level | None


def read_goal(typed: str) -> Goal:
    if len(typed) > _MAX_CHARS:
        raise LimitError("goal_too_long", f"The goal is over {_MAX_CHARS:,} characters.")
    text = " ".join(nfc(well_formed(typed)).split())
    if not text:
        raise InputError("empty_goal", "Say what you want to learn.", hint="Try: pandas in 3 days")
    rest, days, minutes = _without_time(text.lower().replace("’", "'"))
    rest = re.sub(r"^learning\b", "", rest)
    level, clauses = None, []
    levels = {word: name for name, words in _LEVELS.items() for word in words.split()}
    for clause in re.split(_CLAUSE_BREAKS, rest):
        words = [
            *map(
                _without_particle,
                re.findall(r"[가-힣]+|[^\W가-힣](?:[^\W가-힣]|['+#]|\.(?=\w))*", clause),
            )
        ]
        level = next((levels[word] for word in words if word in levels), level)
        if topics := [_topic(word) for word in words if word not in levels and _is_topic(word)]:
            clauses.append(topics)
    return Goal(text, clauses, days, minutes, level)


def _without_time(text: str) -> tuple[str, int | None, int | None]:
    text = re.sub(r"하루에?(?= ?\S+ ?(?:시간|분))", "매일", text)
    for phrase, plain in _PHRASES.items():
        text = re.sub(rf"(?<!\w){phrase}(?![a-z])", plain, text)
    text = re.sub(r"(?<=[a-z가-힣])(?=\d+(?:일|주|시간))", " ", text)
    days, minutes, is_daily = None, None, False
    for span in re.finditer(_SPAN, text):
        count = _NUMBERS.get(span["count"]) or float(span["count"])
        if span["unit"] in _DAYS:
            days = max(1, round(count * _DAYS[span["unit"]]))
        else:
            minutes = (minutes or 0) + round(count * _MINUTES[span["unit"]])
            is_daily = bool(span["daily"] or span["each"])
    if is_daily:
        minutes = minutes * days if minutes and days else None
    return re.sub(_SPAN, " ", text), days, minutes


def _without_particle(word: str) -> str:
    """Strip a Korean particle, except from a short noun that only ends like one, such as 경로."""
    stem = re.sub(_PARTICLES, "", word)
    return stem if len(stem) != 1 else word


def _is_topic(word: str) -> bool:
    is_filler = word in _FILLER.split()
    return bool(word) and not (is_filler or word[0].isdigit() or re.match(_KOREAN_VERBS, word))


def _topic(word: str) -> Topic:
    pairs = (pair.split("=") for pair in _GLOSSARY.split())
    others = next((pair for pair in pairs if {word, word.removesuffix("s")} & set(pair)), [])
    return Topic(word, tuple(dict.fromkeys([word, *others])))
