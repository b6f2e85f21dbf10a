"""llama_model.py FILE: write a model that llama.cpp loads, with a Llama's shape and no knowledge.

Its weights take 96 MiB on the card, and its KV cache 8 KiB for each token of context.
"""

from __future__ import annotations

import sys

import gguf
import numpy as np

LAYERS = 4
WIDTH = 1024
FEED_FORWARD = 2688
HEADS = 16
CONTEXT = 8192

SPECIAL_TOKENS = {
    "<unk>": gguf.TokenType.UNKNOWN,
    "<s>": gguf.TokenType.CONTROL,
    "</s>": gguf.TokenType.CONTROL,
}
TOKENS = {**SPECIAL_TOKENS, **{f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}}

LAYER_SHAPES = {
    "attn_norm": (WIDTH,),
    "attn_q": (WIDTH, WIDTH),
    "attn_k": (WIDTH, WIDTH),
    "attn_v": (WIDTH, WIDTH),
    "attn_output": (WIDTH, WIDTH),
    "ffn_norm": (WIDTH,),
    "ffn_gate": (FEED_FORWARD, WIDTH),
    "ffn_up": (FEED_FORWARD, WIDTH),
    "ffn_down": (WIDTH, FEED_FORWARD),
}
SHAPES = {
    "token_embd": (len(TOKENS), WIDTH),
    "output_norm": (WIDTH,),
    "output": (len(TOKENS), WIDTH),
    **{f"blk.{i}.{name}": shape for i in range(LAYERS) for name, shape in LAYER_SHAPES.items()},
}


def write_model(path: str) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(LAYERS)
    writer.add_feed_forward_length(FEED_FORWARD)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(TOKENS))
    writer.add_token_types(list(TOKENS.values()))
    writer.add_token_scores([0.0] * len(TOKENS))
    for name, shape in SHAPES.items():
        is_matrix = len(shape) == 2  # llama.cpp wants the norms in single precision
        writer.add_tensor(f"{name}.weight", np.zeros(shape, "f2" if is_matrix else "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write_model(sys.argv[1])
