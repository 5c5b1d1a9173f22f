import hashlib
import io
import json
import shutil
import socket
import ssl
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.datasets import _openml

from kcx.common.errors import DataUnavailableError, InputError
from kcx.data import download, limits, repositories
from kcx.data.catalog import Entry
from kcx.data.catalog_sets import open_entry
from kcx.data.loading import describe, open_dataset
from kcx.data.source import Source
from kcx.data.supply import Search, data_folder

GOOD = b"1.5,a\n2.5,b\n"
PIN = hashlib.sha256(GOOD).hexdigest()
PAGE = b"<html>Please sign in</html>"


def entry(*sources, pin=PIN, **more):
    return Entry(
        name="toy",
        folder="toy",
        title="Toy",
        origin="real",
        credit="",
        columns=("x", "y"),
        target="y",
        classes={"a": "a", "b": "b"},
        copies=[{"files": {"toy.data": pin}, "sources": sources}],
        **more,
    )


def values(toy, **options):
    return open_entry(toy, Search("toy", **options)).features["x"].tolist()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def compressed(content):
    """Unix `compress` with each byte as its own 9-bit code."""
    bits = sum(byte << 9 * position for position, byte in enumerate(content))
    return b"\x1f\x9d\x90" + bits.to_bytes((9 * len(content) + 7) // 8, "little")


def drop_halfway(handler):
    handler.start(len(GOOD))
    handler.wfile.write(GOOD[:5])


def hang_up(handler):
    handler.close_connection = True


def stay_silent(handler):
    handler.rfile.read(1)  # returns when the client gives up


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("toy.data", GOOD),
        ("toy.data.Z", compressed(GOOD)),
        ("toy.zip", zipped({"readme": b"", "Folder/toy.data": GOOD})),
        ("toy.zip", zipped({"../../toy.data.Z": compressed(GOOD)})),
    ],
    ids=range(4),
)
def test_a_download_is_unpacked_and_cached(path, content, server):
    server.routes[f"/{path}"], seen = content, []
    toy = entry(f"{server.url}/{path}")
    assert values(toy, progress=lambda *step: seen.append(step)) == values(toy, offline=True) == [1.5, 2.5]
    assert seen[-1] == ("toy", len(content), len(content))
    assert [file for file in data_folder().parent.rglob("*") if file.is_file()] == [
        data_folder() / "toy/toy.data"
    ]


@pytest.mark.parametrize("fault", [502, stay_silent, drop_halfway, hang_up])
def test_passing_faults_are_retried_and_then_the_next_source_is_asked(fault, server, monkeypatch):
    if fault is stay_silent:
        monkeypatch.setattr(download, "READ_TIMEOUT", 0.4)
    server.routes |= {"/first/toy.data": fault, "/second/toy.data": [503, GOOD]}
    assert values(entry(f"{server.url}/first/", f"{server.url}/second/")) == [1.5, 2.5]
    assert server.asked == {"/first/toy.data": 3, "/second/toy.data": 2}


def test_one_message_names_each_failure_and_the_remedy(server):
    server.routes |= {"/a/toy.data": PAGE, "/toy.zip": PAGE, "/c/toy.data": 502}
    toy = entry(*(f"{server.url}/{path}" for path in ("a/", "toy.zip", "b/", "c/")))
    with pytest.raises(DataUnavailableError) as caught:
        values(toy)
    for part in ("match its hash", "not a sound zip", "HTTP 404", "HTTP 502, after 3", f"in {data_folder()}"):
        assert part in str(caught.value)
    assert server.asked["/b/toy.data"] == 1
    assert not data_folder().exists()
    (data_folder() / "toy").mkdir(parents=True)
    (data_folder() / "toy/toy.zip").write_bytes(zipped({"toy.data": GOOD}))
    assert values(toy, offline=True) == [1.5, 2.5]


def test_a_truncated_cache_file_is_fetched_again(server):
    server.routes["/toy.data"] = GOOD
    cached = data_folder() / "toy/toy.data"
    cached.parent.mkdir(parents=True)
    cached.write_bytes(GOOD[:6])
    assert values(entry(f"{server.url}/")) == [1.5, 2.5]
    assert cached.read_bytes() == GOOD


def test_a_hash_of_words_ignores_spacing_only(server):
    pin = "words:" + hashlib.sha256(b"1.5,a 2.5,b").hexdigest()
    server.routes |= {"/a/toy.data": b"2.5,b\n1.5,a\n", "/b/toy.data": b" 1.5,a\r\n 2.5,b"}
    assert values(entry(f"{server.url}/a/", f"{server.url}/b/", pin=pin)) == [1.5, 2.5]


@pytest.mark.parametrize(
    ("path", "content"), [("toy.data", bytes(900)), ("toy.zip", zipped({"toy.data": bytes(900)}))], ids="ab"
)
def test_oversized_downloads_are_refused(path, content, server, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 500)
    server.routes[f"/{path}"] = content
    with pytest.raises(DataUnavailableError, match="limit of 500 bytes"):
        values(entry(f"{server.url}/{path}"))


def test_with_no_network_a_host_is_looked_up_once(server, monkeypatch):
    looked_up = []

    def fail(host, *_):
        looked_up.append(host)
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    for _ in range(2):
        with pytest.raises(DataUnavailableError, match="cannot connect: Temporary failure"):
            values(entry(f"{server.url}/a/", f"{server.url}/b/"))
    assert len(looked_up) == 1


def test_a_certificate_error_is_reported(server, tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=127.0.0.1"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    server.get_request = lambda: (context.wrap_socket(server.socket.accept()[0], server_side=True), ("", 0))
    server.routes["/toy.data"] = GOOD
    toy = entry(server.url.replace("http", "https") + "/")
    with pytest.raises(DataUnavailableError, match="certificate verify failed"):
        values(toy)
    assert not server.asked
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert.pem"))
    assert values(toy) == [1.5, 2.5]


def test_a_proxy_comes_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    server.routes[f"{server.url}/toy.data"] = GOOD  # only a proxy is asked for the whole address
    assert values(entry(f"{server.url}/")) == [1.5, 2.5]


def test_a_mirror_replaces_the_sources_and_its_password_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("KCX_DATA_MIRROR", server.url.replace("//", "//me:secret@") + "/mirror/")
    toy = entry(f"{server.url}/upstream/", openml=1, content_hash="0")
    with pytest.raises(DataUnavailableError) as caught:
        values(toy)
    assert "secret" not in str(caught.value)
    server.routes["/mirror/toy/toy.data"] = GOOD
    assert values(toy) == [1.5, 2.5]
    assert list(server.asked) == ["/mirror/toy/toy.data"]


def serve_uci(server, monkeypatch, **changes):
    monkeypatch.setattr(repositories, "UCI_API", server.url + "/api/dataset?id={}")
    roles = {"ID": "ID", "size": "Feature", "grade": "Feature", "kind": "Target"}
    variables = [
        {"name": name, "role": role, "type": "Continuous" if name == "size" else "Categorical"}
        for name, role in roles.items()
    ]
    facts = {
        "name": "Toy",
        "data_url": f"{server.url}/data.csv",
        "creators": ["A. B."],
        "variables": variables,
    }
    server.routes["/api/dataset?id=17"] = json.dumps({"status": 200, "data": facts | changes}).encode()
    server.routes["/api/dataset?id=18"] = b'{"status": 404, "message": "No dataset found"}'
    server.routes["/data.csv"] = b"ID,size,grade,kind\n9,1.5,1,M\n4,NaN,2,B\n7,3,NaN,M\n"


def test_uci(server, monkeypatch):
    serve_uci(server, monkeypatch)
    with pytest.raises(DataUnavailableError, match="offline"):
        open_dataset(Source(uci=17), "labels", offline=True)
    facts = describe(open_dataset(Source(uci=17), "labels"))
    assert (
        facts.summary
        == "3 rows, 1 numeric and 1 categorical columns, 2 missing cells, target kind (2 classes)"
    )
    assert (facts.name, facts.origin, facts.credit[:10]) == ("uci-17", "user", "A. B., Toy")
    assert describe(open_dataset(Source(uci=17), "labels", offline=True)) == facts
    (data_folder() / "uci-17/data.csv").write_text("ID,size,grade,kind\n9,1.5,1,M\n")
    assert describe(open_dataset(Source(uci=17), "labels")) == facts
    assert list(open_dataset(Source(uci=17, target="size"), "numbers").features.columns) == ["grade"]


def test_uci_failures(server, monkeypatch):
    serve_uci(server, monkeypatch, data_url=None)
    with pytest.raises(DataUnavailableError, match="lists 'Toy' but does not export it"):
        open_dataset(Source(uci=17), "labels")
    for number in (18, 19):
        with pytest.raises(InputError, match="no set has this id"):
            open_dataset(Source(uci=number), "labels")
    for path in ("/data.csv", "/api/dataset?id=17"):
        serve_uci(server, monkeypatch)
        server.routes[path] = PAGE
        with pytest.raises(DataUnavailableError, match="uci-17: UCI's"):
            open_dataset(Source(uci=17), "labels")


def serve_openml(server, monkeypatch, rows, form="ARFF"):
    arff = b"@relation toy\n@attribute x numeric\n@attribute y {a,b}\n@data\n" + rows
    monkeypatch.setattr(repositories, "OPENML_API", server.url + "/data/{}")
    for name, path in [
        ("_DATA_INFO", "data"),
        ("_DATA_FEATURES", "features"),
        ("_DATA_QUALITIES", "qualities"),
    ]:
        monkeypatch.setattr(_openml, name, f"{server.url}/{path}/{{}}")
    # scikit-learn 1.6 builds the addresses from a prefix and the file's id.
    monkeypatch.setattr(_openml, "_OPENML_PREFIX", "", raising=False)
    monkeypatch.setattr(_openml, "_DATA_FILE", server.url + "/{}.arff", raising=False)
    about = {"name": "toy", "version": "1", "status": "active", "format": form, "description": ""}
    about |= {"default_target_attribute": "y", "file_id": "toy"}
    about |= {"url": f"{server.url}/toy.arff", "md5_checksum": hashlib.md5(arff).hexdigest()}
    flags = {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
    features = [
        {"index": "0", "name": "x", "data_type": "numeric", "is_target": "false", **flags},
        {"index": "1", "name": "y", "data_type": "nominal", "is_target": "true", **flags},
    ]
    server.routes |= {
        "/data/5": json.dumps({"data_set_description": about}).encode(),
        "/data/6": 412,
        "/features/5": json.dumps({"data_features": {"feature": features}}).encode(),
        "/qualities/5": b'{"data_qualities": {"quality": []}}',
        "/toy.arff": arff,
    }


@pytest.mark.parametrize(("rows", "form"), [(GOOD, "ARFF"), (b"{0 1.5}\n{0 2.5,1 b}\n", "Sparse_ARFF")])
def test_openml(rows, form, server, monkeypatch):
    serve_openml(server, monkeypatch, rows, form)
    for offline in (False, True):
        dataset = open_dataset(Source(openml=5), "labels", offline=offline)
        np.testing.assert_array_equal(dataset.features, [[1.5], [2.5]])
        assert dataset.target.tolist() == ["a", "b"]
    with pytest.raises(InputError, match="no set has this id"):
        open_dataset(Source(openml=6), "labels")


def test_openml_is_a_last_resort_only_with_the_same_numbers(server, monkeypatch, load):
    toy = entry(
        f"{server.url}/", openml=5, content_hash=describe(load(b"x,y\n" + GOOD, target="y")).content_hash
    )
    serve_openml(server, monkeypatch, b"1.5,a\n2.6,b\n")
    with pytest.raises(DataUnavailableError, match="openml-5: not the same data"):
        values(toy)
    shutil.rmtree(data_folder())
    serve_openml(server, monkeypatch, GOOD)
    assert values(toy) == values(toy, offline=True) == [1.5, 2.5]


def test_two_processes_fetch_at_once(server, cli, monkeypatch):
    both = threading.Barrier(2, timeout=120)

    def together(handler):
        both.wait()
        handler.start(len(GOOD))
        handler.wfile.write(GOOD)

    about = {"credit": "", "targets": [], "categorical": [], "sha256": PIN}
    server.routes |= {"/uci-1/about.json": json.dumps(about).encode(), "/uci-1/data.csv": together}
    monkeypatch.setenv("KCX_DATA_MIRROR", server.url)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: cli("fetch", "uci-1"), range(2)))
    assert [run.stderr for run in runs] == ["downloading uci-1\n"] * 2
    assert sorted(path.name for path in (data_folder() / "uci-1").iterdir()) == ["about.json", "data.csv"]
    assert (data_folder() / "uci-1/data.csv").read_bytes() == GOOD


def test_fetch_goes_on_past_a_set_that_cannot_be_had(cli):
    done = cli("fetch", "seeds", "iris", code=1)
    assert done.stdout.startswith("iris: 150 rows")
    assert "To supply it, put seeds_dataset.txt" in done.stderr
    assert "--all" in cli("fetch", code=2).stderr
