"""The model that is put together on first use: the real one, and a tiny one for what can go wrong."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkpoints import check_against_checkpoint, expected_cases
from huggingface_hub import constants
from safetensors.numpy import save_file

from nonanswer.classifiers.encoder import adapter
from nonanswer.classifiers.encoder.manifest import MANIFEST, Manifest, checksum
from nonanswer.classifiers.encoder.weights import read_weights, round_rows, write_weights
from nonanswer.classifiers.loading import LARGE_MODEL, load
from nonanswer.errors import NonanswerError

REVISION = "c" * 40


def test_it_computes_what_the_checkpoint_does(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path))
    try:
        model = load("large")
    except NonanswerError as error:
        if "could not be downloaded" in str(error):
            pytest.skip(str(error))
        raise
    assert "1.6 GB to download" in capsys.readouterr().err
    for case in expected_cases("large"):
        check_against_checkpoint(model, case, tolerance=1.0)
    shutil.rmtree(tmp_path / "models")


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A package with an adapter, whose backbone is in the hub's cache already."""
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    backbone = tmp_path / "hub/models--quill--tiny/snapshots" / REVISION / adapter.BACKBONE_WEIGHTS
    backbone.parent.mkdir(parents=True)
    chance = np.random.default_rng(0)
    matrix, a, b = (chance.normal(size=shape).astype(np.float32) for shape in [(8, 6), (2, 6), (8, 2)])
    save_file({"model.dense.weight": matrix}, backbone)

    package = tmp_path / "package"
    package.mkdir()
    factors = {}
    for name, value in {"dense.A.weight": a, "dense.B.weight": b}.items():
        factors[name], factors[f"{name}.scale"] = round_rows(value, 127)
    save_file(factors, package / adapter.ADAPTER)
    for name in ("README.md", "model.onnx", "tokenizer.json"):
        (package / name).write_text(name)
    write_weights(adapter.merge_adapter(backbone, package / adapter.ADAPTER), package)
    checksums = {path.name: checksum(path) for path in package.iterdir() if path.name != adapter.ADAPTER}
    (package / "weights-1.safetensors").unlink()
    changes = {"backbone": "quill/tiny", "backbone_revision": REVISION, "checksums": checksums}
    Manifest.model_validate_json((LARGE_MODEL / MANIFEST).read_bytes()).model_copy(update=changes).write(
        package
    )
    return package, backbone, matrix + b @ a


def assemble(package):
    return adapter.assemble_model(package, "a little")[0]


def test_first_runs_at_once_build_it_once_and_later_ones_need_no_backbone(tiny, capsys):
    package, backbone, merged = tiny
    with ThreadPoolExecutor(4) as pool:
        [folder] = set(pool.map(assemble, [package] * 4))
    assert capsys.readouterr().err.count("Merging") == 1
    np.testing.assert_allclose(read_weights(folder)["dense.weight"], merged, atol=0.1)
    backbone.unlink()
    assert assemble(package) == folder


def test_what_a_kill_or_a_damaged_disk_left_is_built_again(tiny):
    folder = assemble(tiny[0])
    whole = (folder / "weights-1.safetensors").read_bytes()
    (folder / "weights-1.safetensors").write_bytes(whole[:-1])
    shutil.copytree(folder, folder.with_suffix(".unfinished"))
    assert (assemble(tiny[0]) / "weights-1.safetensors").read_bytes() == whole
    assert [path for path in folder.parent.iterdir() if path.is_dir()] == [folder]


def test_a_full_disk_is_named_and_leaves_no_folder(tiny, tmp_path, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(adapter, "write_weights", fill)
    with pytest.raises(NonanswerError, match="No space left"):
        assemble(tiny[0])
    assert not any(path.is_dir() for path in (tmp_path / "cache/models").iterdir())


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-4] + b"\0\0\x20\x41"])
def test_a_damaged_download_is_refused(tiny, tmp_path, damage):
    package, backbone, _ = tiny
    backbone.write_bytes(damage(backbone.read_bytes()))
    with pytest.raises(NonanswerError, match="this download is damaged"):
        assemble(package)
    assert not any(path.is_dir() for path in (tmp_path / "cache/models").iterdir())
