"""Record the results in the API reference's examples: `python scripts/reference_results.py`.

Run it with no GAUSS_UQ_ variable set, then refresh openapi/openapi.json.
"""

import json
from pathlib import Path

from gauss_uq import Scorer
from gauss_uq_app.reference import recorded

TARGET = Path(recorded.__file__).with_name("results.json")


def main() -> None:
    with Scorer() as scorer:
        scorer.models.load()  # or the first result's timings would hold the loading
        scored = scorer.score(recorded.ANSWER)
        results = {
            "scored": scored,
            "filter": scorer.filter(scored, **recorded.THRESHOLD).filter,
            "details": scorer.score(recorded.DETAILS),
        }
    rounded = {
        name: json.loads(result.model_dump_json(), parse_float=lambda text: round(float(text), 3))
        for name, result in results.items()
    }
    TARGET.write_text(json.dumps(rounded, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
