"""Self-contained HTML: pictures are inlined, and every value is escaped."""

from base64 import b64encode

import jinja2
from matplotlib.figure import Figure

from eigenfaces import __version__
from eigenfaces.files import PAGE, PathLike, replacing
from eigenfaces.reports.figures import render
from eigenfaces.reports.pictures import picture_address
from eigenfaces.text import counted


def write_page(template: str, path: PathLike, **values: object) -> None:
    """Fill in a template. A page shows people's faces, so only its owner may read it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("eigenfaces.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"svg": _figure_address, "jpeg": picture_address}
    page = environment.get_template(template).render(version=__version__, counted=counted, **values)
    with replacing(path, PAGE, private=True) as draft:
        draft.write_text(page, "utf-8", "replace")


def _figure_address(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{b64encode(render(figure, 'svg')).decode()}"
