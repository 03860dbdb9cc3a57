"""Turns a Granite or SmolLM2 checkpoint into GGUF, without PyTorch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Importing it teaches NumPy bfloat16.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
_PRE_TOKENIZERS = {"granite": "refact", "llama": "smollm"}
_Type = gguf.GGMLQuantizationType


def convert(checkpoint: Path, target: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_architecture(writer, config)
    _add_tokenizer(writer, checkpoint, config)
    _add_weights(writer, checkpoint, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((checkpoint / "tokenizer_config.json").read_bytes())["chat_template"])


def _add_weights(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, weights in _tensors(checkpoint):
        layer = key.split(".")[-2]
        if layer in heads:
            weights = _interleave_rotary_halves(weights, heads[layer])
        precision = _Type.F32 if weights.ndim == 1 else _Type.Q8_0 if layer == "embed_tokens" else _Type.Q4_0
        name = names.get_name(key, try_suffixes=(".weight",)) or key
        writer.add_tensor(name, gguf.quantize(weights, precision), raw_dtype=precision)


def _tensors(checkpoint: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    for shard in sorted(checkpoint.glob("*.safetensors")):
        with safe_open(shard, framework="numpy") as tensors:
            for key in tensors.keys():  # noqa: SIM118  It is not iterable.
                yield key, tensors.get_tensor(key).astype(np.float32)


def _interleave_rotary_halves(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).transpose(0, 2, 1, 3).reshape(rows, columns)
