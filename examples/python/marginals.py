"""Uploads a model to Bracket, follows a query's bounds, and prints the posterior marginals.

    examples/python/generate generated
    PYTHONPATH=generated python3 examples/python/marginals.py examples/weekend.xml Place=outdoors
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import grpc

from bracket.v1 import bracket_pb2 as api
from bracket.v1.bracket_pb2_grpc import InferenceServiceStub

MODEL_NAME = "python-example"
CHUNK_BYTES = 1 << 20


def upload_requests(file_name: str, content: bytes) -> Iterator[api.LoadModelRequest]:
    yield api.LoadModelRequest(name=MODEL_NAME, file_name=file_name, replace=True)
    for start in range(0, len(content), CHUNK_BYTES):
        yield api.LoadModelRequest(data=content[start:start + CHUNK_BYTES])
    yield api.LoadModelRequest(finish=True)


def observation(text: str) -> api.Observation:
    variable, state = text.split("=", 1)
    return api.Observation(variable=variable, state=state)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Prints a model's posterior marginals.")
    parser.add_argument("model", type=Path)
    parser.add_argument("evidence", type=observation, nargs="*", metavar="VARIABLE=STATE")
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--token-file", type=Path)
    return parser.parse_args()


def solve(arguments: argparse.Namespace) -> api.Update:
    """Returns the query's last update."""
    metadata = []
    if arguments.token_file:
        metadata.append(("authorization", "Bearer " + arguments.token_file.read_text().strip()))
    # The marginals of a large model exceed gRPC's default limit of 4 MiB.
    options = [("grpc.max_receive_message_length", -1)]
    with grpc.insecure_channel(arguments.server, options) as channel:
        service = InferenceServiceStub(channel)  # type: ignore[no-untyped-call]
        requests = upload_requests(arguments.model.name, arguments.model.read_bytes())
        service.LoadModel(requests, timeout=60, metadata=metadata)

        query = api.Query(model=MODEL_NAME, task=api.TASK_MAR, observations=arguments.evidence)
        update = api.Update()
        # On a hard model, the best answer so far arrives just before the timeout.
        for update in service.StreamSolve(query, timeout=10, metadata=metadata):
            print(f"log Z is in [{update.log_lower:.4f}, {update.log_upper:.4f}]")
        return update


def main() -> None:
    try:
        answer = solve(parse_arguments())
    except OSError as error:
        sys.exit(str(error))
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
    if answer.outcome == api.OUTCOME_IMPOSSIBLE:
        sys.exit("The evidence is impossible.")
    for marginal in answer.marginals:
        for index, probability in enumerate(marginal.estimate):
            state = marginal.states[index] if marginal.states else str(index)
            print(f"P({marginal.variable} = {state}) = {probability:.4f}")


if __name__ == "__main__":
    main()
