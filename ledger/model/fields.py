"""The types of a plan's values. Each is read from text as its writer meant it."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


def _number(value: Any) -> Any:
    """`5e-8`, `1/3`, `5%` and `0,05` mean what the writer meant."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"^(-?0),", r"\1.", value.strip().replace("−", "-"))
    top, _, bottom = re.sub(r"\s*%$", "/100", text).partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"'{value}' is not a number. Write it like 0.05, 5e-8 or 1/3.") from None


def _whole(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"\d{1,3}([, ]\d{3})+|-?\d+", value.strip()):
        return int(re.sub("[, ]", "", value))
    if re.fullmatch(r"\d{1,3}\.\d{3}", value.strip()):
        raise ValueError(f"'{value}' may or may not be thousands. Write the whole number with no point.")
    return _number(value)


def _name(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x1f\x7f]", text.strip()):
        raise ValueError("a name must not be blank, nor hold tabs or line breaks. Write it on one line.")
    return text.strip()


def _relative(path: str) -> str:
    path = path.strip().replace("\\", "/")
    if not path or re.match(r"/|~|[A-Za-z]:|.*\x00", path):
        raise ValueError(f"'{path}' must be a path from the study's folder, such as data/orders.csv.")
    return path


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text.strip()).isoformat()
    except ValueError:
        raise ValueError(f"'{text}' is not a date. Write it as year-month-day, like 2027-03-31.") from None


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _options(written: Any) -> Any:
    if not isinstance(written, dict):
        return written
    return {name: _option(name, value) for name, value in written.items()}


def _option(name: str, value: Any) -> Any:
    if name in ("covariate", "why_independent", "method"):
        return value
    if name in ("groups", "resamples", "sides") and (count := _whole(value)):
        return count
    if isinstance(value, list):
        return [_number(str(item)) for item in value]
    looks_like_a_number = re.match(r"[-.\d]", str(value))
    return _number(value) if looks_like_a_number else value


Number = Annotated[float, BeforeValidator(_number, float | str), Field(allow_inf_nan=False)]
Share = Annotated[Number, Field(ge=0)]
Count = Annotated[int, Field(gt=0, lt=10**15), BeforeValidator(_whole)]
Name = Annotated[str, AfterValidator(_name)]
Id = Annotated[Name, BeforeValidator(lambda value: value, str | float)]
RelativePath = Annotated[str, AfterValidator(_relative)]
Day = Annotated[str, AfterValidator(_day)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Gamma = Annotated[Number, Field(ge=-40, le=40)]
Whole = Annotated[int, BeforeValidator(_whole)]
Sides = Annotated[Literal[1, 2], BeforeValidator(_whole)]
Level = Annotated[Number, Field(gt=0, lt=1)]
WrittenOptions = Annotated[dict[str, Any], BeforeValidator(_options)]
ONE_OR_MORE = BeforeValidator(_listed, str | list[str])
ANY_CASE = BeforeValidator(_lower)


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, serialize_by_alias=True)

    def plain(self) -> dict[str, Any]:
        """Give its fields as they are written to a record."""
        return self.model_dump(mode="json", exclude_none=True)
