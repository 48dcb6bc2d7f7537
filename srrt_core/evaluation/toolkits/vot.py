"""A TraX server, which is how `vot-toolkit` runs a tracker. It starts this module as a command."""

from __future__ import annotations

import argparse
from pathlib import Path

import trax

from srrt_core.datasets.images import ImageFiles
from srrt_core.evaluation.contender import Contender
from srrt_core.evaluation.peers import Answer, Follower
from srrt_core.geometry import Box
from srrt_core.settings import TrackerSettings


def serve(tracker: Follower) -> None:
    """Answer until the toolkit hangs up: while lost, with the last box and no confidence."""
    with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], tracker_name="SRRT") as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            file = Path(request.image["color"].path())
            [frame] = ImageFiles(file.parent, (file.name,))
            answer: Answer
            if request.type == trax.TraxStatus.INITIALIZE:
                [(region, _)] = request.objects
                box = Box(*region.bounds())
                answer = tracker.init(frame.image, box)
            else:
                answer = tracker.update(frame.image)
                box = answer.box or box
            confidence = answer.score if answer.box else 0.0
            server.status([(trax.Rectangle.create(*box), {"confidence": confidence})])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", nargs="?", default=TrackerSettings.model, help="as for srrt eval --model"
    )
    try:
        contender = Contender.parse(parser.parse_args().model, TrackerSettings())
    except ValueError as error:
        parser.error(str(error))
    if contender.oracle:
        parser.error("the toolkit does not tell a tracker the truth, which the oracle needs")
    serve(contender.load().follower)


if __name__ == "__main__":
    main()
