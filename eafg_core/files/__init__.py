"""Reading and validating the YAML and text files that users write."""

from eafg_core.files.document import Keys, read_yaml
from eafg_core.files.errors import Mistake, error_at, setter_of
from eafg_core.files.inheritance import layers_of
from eafg_core.files.names import canonical, checked_name
from eafg_core.files.paths import DATA, find_file, path_from
from eafg_core.files.spec import Spec, one_or_many
from eafg_core.files.text import read_text
from eafg_core.files.validation import mistakes_in, validate

__all__ = [
    "DATA",
    "Keys",
    "Mistake",
    "Spec",
    "canonical",
    "checked_name",
    "error_at",
    "find_file",
    "layers_of",
    "mistakes_in",
    "one_or_many",
    "path_from",
    "read_text",
    "read_yaml",
    "setter_of",
    "validate",
]
