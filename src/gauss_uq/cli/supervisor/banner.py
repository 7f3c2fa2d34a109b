"""What `serve` prints once it is ready."""

import json
import shlex

_REQUEST = {
    "response": "The Eiffel Tower is in Paris. It was completed in 1925. It is made of iron.",
    "samples": [
        "The Eiffel Tower is in Paris. It was completed in 1889. It is made of iron.",
        "The Eiffel Tower is an iron tower in Paris, France. It was finished in 1889.",
        "The Eiffel Tower stands in Paris. Built of wrought iron, it was completed in 1889.",
    ],
}


def banner(url: str, *, needs_key: bool) -> str:
    options = [f"curl '{url}/score?wait=60'", "-H 'Content-Type: application/json'"]
    if needs_key:
        options.append('-H "Authorization: Bearer $GAUSS_UQ_API_KEY"')
    options.append(f"-d {shlex.quote(json.dumps(_REQUEST, indent=2))}")
    invitation = "Set GAUSS_UQ_API_KEY to one of your keys, then try" if needs_key else "Try"
    return "\n".join(
        [
            "",
            f"gauss-uq is ready at {url}",
            f"Open that address for the playground, or {url}/docs for the API.",
            f"{invitation} this in another terminal:",
            "",
            " \\\n  ".join(options),
            "",
            "Ctrl-C stops the service.",
        ]
    )
