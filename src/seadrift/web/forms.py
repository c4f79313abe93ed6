"""Reading a request's JSON. Nothing is converted or passed over, and a fault is told in one sentence."""

from http import HTTPStatus
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seadrift.errors import SeadriftError, unknown_name
from seadrift.web.limits import Refusal

Word = Annotated[str, Field(max_length=200)]
Count = Annotated[int, Field(ge=0, le=10**12)]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


_Form = TypeVar("_Form", bound=Form)


def parsed(form: type[_Form], body: bytes) -> _Form:
    try:
        return form.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
    name = ".".join(map(str, fault["loc"]))[:60]
    if not name:
        raise Refusal(HTTPStatus.BAD_REQUEST, 'The request is not a JSON object; send one like {"hours": 72}.')
    if fault["type"] == "extra_forbidden":
        raise unknown_name("setting", name, form.model_fields)
    if fault["type"] == "missing":
        raise SeadriftError(f"The request lacks {name!r}; add it.")
    expected = fault["msg"].replace("Input should be", "give").replace("List should have", "give")
    raise SeadriftError(f"Cannot use {fault['input']!r:.60} for {name!r}; {expected[0].lower()}{expected[1:]}.")
