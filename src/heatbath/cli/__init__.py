"""The command line: arguments in, one call, a summary out.

Commands import the library when they run, so that ``--help`` loads nothing heavy.
"""

import sys
from collections.abc import Callable, Sequence

from cyclopts import App, Parameter

from heatbath import HeatbathError, __version__
from heatbath.cli.clique import clique
from heatbath.cli.describe import describe
from heatbath.cli.estimate import estimate
from heatbath.cli.generate import generate
from heatbath.cli.mixing import mixing
from heatbath.cli.referral import referral
from heatbath.cli.sample import sample

COMMANDS: list[Callable[..., None]] = [
    describe,
    sample,
    generate,
    referral,
    estimate,
    clique,
    mixing,
]


def main(arguments: Sequence[str] | None = None) -> int:
    app = App(
        name="heatbath",
        help="Gibbs models on networks: fast Glauber dynamics, and draws that carry a guarantee.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
        suppress_keyboard_interrupt=False,
    )
    for command in COMMANDS:
        app.command(command)
    try:
        app(arguments)
    except HeatbathError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("Error: there is not enough memory for this job.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0
