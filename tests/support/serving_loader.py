"""Scores texts through the C++ SavedModel loader that TF Serving uses.

A script, because the process must not import tensorflow. It reads one JSON request from
standard input: the export's folder, the texts, and the names of the input and output tensors.
"""

import ctypes
import importlib.util
import json
import sys
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

TF_STRING = 7
STRING_SLOT_BYTES = 24


class Endpoint(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


def package_folder(name):
    return Path(importlib.util.find_spec(name).origin).parent


def main():
    request = json.load(sys.stdin)
    ctypes.CDLL(package_folder("tensorflow") / "libtensorflow_framework.so.2", ctypes.RTLD_GLOBAL)
    library = ctypes.CDLL(
        package_folder("tensorflow") / "libtensorflow_cc.so.2", ctypes.RTLD_GLOBAL
    )

    def call(name, *arguments, returns=c_void_p):
        function = getattr(library, name)
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result

    status = call("TF_NewStatus")

    def checked(name, *arguments):
        result = call(name, *arguments, status)
        if call("TF_GetCode", status, returns=c_int):
            sys.exit(f"{name}: {call('TF_Message', status, returns=c_char_p).decode()}")
        return result

    for ops in sorted(package_folder("tensorflow_text").glob("python/ops/_*.so")):
        checked("TF_LoadLibrary", bytes(ops))
    graph = call("TF_NewGraph")
    options, tags = call("TF_NewSessionOptions"), (c_char_p * 1)(b"serve")
    folder = request["folder"].encode()
    session = checked("TF_LoadSessionFromSavedModel", options, None, folder, tags, 1, graph, None)

    def endpoint(tensor_name):
        operation, index = tensor_name.split(":")
        return Endpoint(call("TF_GraphOperationByName", graph, operation.encode()), int(index))

    texts = [text.encode() for text in request["texts"]]
    size = c_size_t(STRING_SLOT_BYTES * len(texts))
    tensor = call("TF_AllocateTensor", TF_STRING, (c_int64 * 1)(len(texts)), 1, size)
    for row, text in enumerate(texts):
        slot = c_void_p(call("TF_TensorData", tensor).value + STRING_SLOT_BYTES * row)
        call("TF_StringInit", slot)
        call("TF_StringCopy", slot, text, c_size_t(len(text)))

    output = c_void_p()
    feed = (byref(endpoint(request["input"])), byref(tensor), 1)
    fetch = (byref(endpoint(request["output"])), byref(output), 1)
    checked("TF_SessionRun", session, None, *feed, *fetch, None, 0, None)
    count = call("TF_TensorElementCount", output, returns=c_int64)
    assert "tensorflow" not in sys.modules
    print(json.dumps(call("TF_TensorData", output, returns=POINTER(c_float))[:count]))


if __name__ == "__main__":
    main()
