"""The public repositories that shipped weights are fitted on. Every other repository stays a fair test."""

from pathlib import Path

from faultcast.git.repository import open_repository

TRAINING = (
    "psf/black", "celery/celery", "sphinx-doc/sphinx", "python-poetry/poetry", "tmux/tmux", "libgit2/libgit2",
    "ninja-build/ninja", "facebook/rocksdb", "netty/netty", "mockito/mockito", "apache/commons-lang", "apache/dubbo",
    "eslint/eslint", "vitejs/vite", "typeorm/typeorm", "helm/helm", "cli/cli", "clap-rs/clap", "rust-lang/cargo",
    "jellyfin/jellyfin", "AutoMapper/AutoMapper", "pallets/werkzeug", "aio-libs/aiohttp", "openssh/openssh-portable",
    "grpc/grpc-go", "square/okhttp", "guzzle/guzzle", "composer/composer", "puma/puma", "Alamofire/Alamofire",
)  # fmt: skip


def open_clone(clones: Path, name: str):
    """Open the clone of `owner/name`, which lies in `clones` at `owner+name/repo`."""
    return open_repository(clones / name.replace("/", "+") / "repo")
