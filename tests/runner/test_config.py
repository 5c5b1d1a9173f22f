import json

import jsonschema
import pytest
import yaml

from kcx.common.errors import InputError
from kcx.common.files import shipped
from kcx.papers.registry import find_paper, paper_names
from kcx.runner.config import load_config, resolve, shipped_configs
from kcx.runner.document import Document, parse_document
from kcx.runner.overrides import Overrides, apply_overrides
from kcx.runner.plan import require_bounded
from kcx.runner.run import Execution, Run
from kcx.runner.schema import json_schema
from kcx.runner.starter import starter_config

HEAD = "paper: hgakfcm\ndataset: iris\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1},' * 9}]\n" for i in range(1, 20))


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, **overrides):
        (tmp_path / "c.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        config = load_config("c.yaml")
        apply_overrides(config, Overrides(**overrides))
        require_bounded(config)
        return config

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paper: hgakfmc\n", r"c.yaml:1: unknown paper 'hgakfmc'; did you mean 'hgakfcm'"),
        ("papr: hgakfcm\n", r"c.yaml:1: unknown key 'papr'; did you mean 'paper'"),
        ("dataset: iris\n", r"c.yaml:1: paper is missing"),
        ("", r"c.yaml: a config is a mapping"),
        (HEAD + "sedes: 0..1\n", r"c.yaml:3: unknown key 'sedes'; did you mean 'seeds'"),
        (HEAD + "seeds: 20\n", r"c.yaml:3: .*0\.\.19 for 20 seeds, or \[20\]"),
        (HEAD + "seeds: 1:30\n", r"c.yaml:3: seeds: '1:30' is not a seed"),
        (HEAD + "seeds: [-1]\n", r"c.yaml:3: seeds: -1 is not a seed"),
        (HEAD + "seeds: [true]\n", r"c.yaml:3: seeds: True is not a seed"),
        (HEAD + "seeds: []\n", r"c.yaml:3: seeds: give at least one"),
        (HEAD + "seeds: 5..2\n", r"c.yaml:3: .* runs backwards"),
        (HEAD + "seeds: 0..1000000000\n", r"c.yaml:3: .* limit of 1,000,000"),
        (HEAD + "seeds: 0..999999\n", r"c.yaml: .* trials pass the limit of 1,000,000"),
        (HEAD + "dataset: wine\n", r"c.yaml:3: duplicate key 'dataset', first on line 2"),
        (HEAD + "datasets: [wine]\n", r"c.yaml:3: give dataset or datasets"),
        (HEAD + "protocol: papr\n", r"c.yaml:3: .*did you mean 'paper'"),
        (HEAD + "methods:\n  - fcm\n  - kfmc\n", r"c.yaml:5: unknown method 'kfmc'; did you mean 'kfcm'"),
        (HEAD + "methods:\n  - name: fcm\n    param: {}\n", r"c.yaml:5: .*did you mean 'params'"),
        (HEAD + "methods:\n  - {name: fcm, grid: {m: 2}}\n", r"c.yaml:4: m must be a list"),
        (HEAD + "methods: [{name: fcm, params: {m: 2}, grid: {m: [3]}}]\n", r"c.yaml:3: 'm' is in both"),
        (HEAD + "methods: [{name: a, estimator: sklearn.cluster.KMeans}]\n", r'c.yaml:3: .*"module:Class"'),
        (HEAD + "methods: [{name: fcm, estimator: 'a:B'}]\n", r"c.yaml:3: 'fcm' is a method of the paper"),
        (HEAD + "options:\n  scalng: none\n", r"c.yaml:4: .*did you mean 'scaling'"),
        (HEAD + "options: {scaling: minmx}\n", r"c.yaml:3: .*did you mean 'minmax'"),
        (HEAD + "experiments: [mian]\n", r"c.yaml:3: unknown experiment 'mian'"),
        (HEAD + "methods:\n\t- fcm\n", r"c.yaml:4: .*spaces, not tabs"),
        ("paper:\xa0hgakfcm\nseeds: [0]\n", r"c.yaml:2: .*no-break spaces"),
        (HEAD + "seeds: !!python/object/apply:os.getcwd []\n", r"c.yaml:3: YAML tags"),
        (
            "paper: hgakfcm\ndatasets:\n  - wine\n  - irs\n",
            r"c.yaml:4: unknown dataset 'irs'; did you mean 'iris'",
        ),
        ("paper: hgakfcm\ndataset:\n  path: a.csv\n  traget: y\n", r"c.yaml:4: .*did you mean 'target'"),
        ("paper: hgakfcm\ndataset: {path: a.csv, uci: 3}\n", r"c.yaml:2: .*not several"),
        ((HEAD + "# été\n").encode("cp1252"), r"c.yaml: not UTF-8 text at position 31"),
        (BOMB, r"more than 100,000 values"),
        ("a: &a [*a]\n", r"alias holds itself"),
        ("a: " + "[" * 5000, r"nested more than"),
        ("#" * 300_000, r"at most 256,000 bytes"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_fault_is_refused_with_its_place(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_huge_parameter_grid_is_refused_before_it_is_built(load):
    grid = ", ".join(f"p{i}: [1, 2, 3, 4]" for i in range(40))
    with pytest.raises(InputError, match="pass the limit"):
        load(HEAD + f"methods: [{{name: fcm, grid: {{{grid}}}}}]\n")


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (
            "name: fcm\n    params:\n      toll: 1",
            r"c.yaml:6: fcm: unknown parameter 'toll'; did you mean 'tol'",
        ),
        ("{name: k, estimator: 'sklearn.cluster:KMeens'}", r"c.yaml:4: .*did you mean 'KMeans'"),
        ("{name: k, estimator: 'nowhere:Thing'}", r"c.yaml:4: .*No module named 'nowhere'"),
        (
            "{name: k, estimator: 'sklearn.cluster:KMeans', params: {copy_x: no}}",
            r"c.yaml:4: .*true or false",
        ),
    ],
)
def test_estimators_and_parameters_are_checked_before_any_trial(load, tmp_path, method, message):
    with pytest.raises(InputError, match=message):
        Run(load(HEAD + f"methods:\n  - {method}\n"), Overrides(), Execution())
    assert not (tmp_path / "results").exists()


def test_values_mean_what_they_say(load):
    config = load(
        "paper: HGA-KFCM\nseeds: [7, 0..2]\ndataset: {path: a.csv, target: 1.50, drop: no, header: no}\n"
        "methods: [{name: FCM, params: {tol: 1e-3, max_iter: 1_000}}]\n"
    )
    (study,) = config.studies
    source = study.datasets[0].source
    assert (source.target, source.drop, source.header) == ("1.50", ("no",), False)
    assert study.seeds == (0, 1, 2, 7)
    assert study.methods[0].params == {"tol": 0.001, "max_iter": 1000}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(load, encoding):
    text = "# Données mesurées à l'été\npaper: hgakfcm\ndataset: iris\nseeds: 0..2\n"
    assert load(text.replace("\n", "\r\n").encode(encoding)).resolved() == load(text).resolved()


def test_merge_keys_and_aliases_work():
    document = parse_document("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n", "c")
    assert document.value["b"] == {"x": 1, "y": 3}


def test_set_reaches_the_methods_that_take_the_parameter(load):
    methods = "methods: [{name: fcm, grid: {m: [2, 3]}}, {name: k, estimator: 'sklearn.cluster:KMeans'}]\n"
    settings = ["m=1.5", "k.n_init=3", "scaling=none", "protocol=[clean, paper]"]
    (study,) = load(HEAD + methods, settings=settings).studies
    assert [(method.params, method.grid) for method in study.methods] == [
        ({"m": 1.5}, {}),
        ({"n_init": 3}, {}),
    ]
    assert (study.options["scaling"], study.protocols) == ("none", ["clean", "paper"])
    with pytest.raises(InputError, match=r"--set tole=1: .*did you mean 'tol'"):
        load(HEAD + methods, settings=["tole=1"])


def test_a_selection_keeps_the_rest_of_the_config_unrequested(load):
    (study,) = load(HEAD + "methods: [fcm, kfcm]\n", datasets=["wine"], methods=["kfcm", "fcs"]).studies
    assert [(each.source.name, each.requested) for each in study.datasets] == [
        ("iris", False),
        ("wine", True),
    ]
    assert [method.name for method in study.methods if method.requested] == ["kfcm", "fcs"]


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_configs_fit_the_schema_and_resolve_to_themselves(name, tmp_path):
    text = (shipped("configs") / f"{name}.yaml").read_text()
    jsonschema.validate(yaml.safe_load(text), json_schema())
    resolved = json.loads(json.dumps(load_config(name, tmp_path).resolved()))
    assert resolve(Document("run.json", resolved), name, "", tmp_path).resolved() == resolved


def test_the_schema_refuses_an_unknown_key():
    with pytest.raises(jsonschema.ValidationError, match="sedes"):
        jsonschema.validate({"paper": "hgakfcm", "sedes": "0..1"}, json_schema())


@pytest.mark.parametrize("name", paper_names())
def test_a_starter_config_is_the_papers_main_experiment(load, name):
    assert load(starter_config(find_paper(name), None)).resolved() == load(f"paper: {name}\n").resolved()
