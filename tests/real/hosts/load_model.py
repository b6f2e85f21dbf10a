"""load_model.py MODEL [decode]: has cyllama load a model, make its KV cache, and take a prompt."""

import os
import sys
from pathlib import Path

from cyllama.llama import llama_cpp as llama  # type: ignore[import-not-found]

# The driver's cache spares all but the first run the compiling of its kernels.
Path("cache").mkdir(exist_ok=True)
os.environ.update(NEO_CACHE_PERSISTENT="1", NEO_CACHE_DIR=str(Path("cache").resolve()))

llama.ggml_backend_load_all()
llama.llama_backend_init()
for_model = llama.LlamaModelParams()
for_model.n_gpu_layers = 99
model = llama.LlamaModel(sys.argv[1], for_model)
for_context = llama.LlamaContextParams()
for_context.n_ctx = 8192
context = llama.LlamaContext(model, for_context)
print("loaded")
if sys.argv[2:] == ["decode"]:
    print("decoded", context.decode(llama.llama_batch_get_one([1, 70, 71])))
