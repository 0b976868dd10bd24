"""The part of the benchmark that runs real GX, as a script in GX's own environment."""

import json
import sys
import time
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe
import numpy as np
import pandas as pd

SUITES = 10
ROWS = 1000
COUNTRIES = ["DE", "FR", "GB", "NL", "US"]


def table(seed, dirty):
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": range(ROWS)})
    for n in range(3):
        frame[f"email_{n}"] = [f"user{chance.integers(10**6)}@example.com" for _ in range(ROWS)]
        frame[f"country_{n}"] = chance.choice(COUNTRIES, ROWS)
        frame[f"amount_{n}"] = chance.normal(100, 10, ROWS).round(2)
    if dirty:
        n = seed % 3
        frame.loc[chance.choice(ROWS, 40), f"email_{n}"] = None
        frame.loc[chance.choice(ROWS, 25), f"email_{n}"] = "not an address"
        frame.loc[chance.choice(ROWS, 30), f"country_{n}"] = "XX"
        frame.loc[chance.choice(ROWS, 60), f"amount_{n}"] *= 100
    return frame


def expectations():
    yield gxe.ExpectTableRowCountToBeBetween(min_value=500, max_value=5000)
    yield gxe.ExpectColumnValuesToBeUnique(column="id")
    yield gxe.ExpectColumnValuesToNotBeNull(column="id")
    for n in range(3):
        email, country, amount = f"email_{n}", f"country_{n}", f"amount_{n}"
        yield gxe.ExpectColumnValuesToNotBeNull(column=email)
        yield gxe.ExpectColumnValuesToMatchRegex(column=email, regex=r"^\S+@\S+$")
        yield gxe.ExpectColumnValueLengthsToBeBetween(column=email, min_value=5, max_value=80)
        yield gxe.ExpectColumnValuesToBeInSet(column=country, value_set=COUNTRIES)
        yield gxe.ExpectColumnValuesToNotBeNull(column=country)
        yield gxe.ExpectColumnValuesToBeBetween(
            column=amount, min_value=0, max_value=500, mostly=0.99
        )
        yield gxe.ExpectColumnMeanToBeBetween(column=amount, min_value=90, max_value=110)
        yield gxe.ExpectColumnMaxToBeBetween(column=amount, max_value=500)
        yield gxe.ExpectColumnStdevToBeBetween(column=amount, min_value=1, max_value=20)


def validate(project):
    """Run each suite on three clean and three dirty tables."""
    context = gx.get_context(mode="file", project_root_dir=project)
    source = context.data_sources.add_pandas("warehouse")
    for number in range(SUITES):
        name = f"table_{number}"
        batch = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe("all")
        suite = context.suites.add(gx.ExpectationSuite(f"suite_{number}", list(expectations())))
        definition = gx.ValidationDefinition(name=name, data=batch, suite=suite)
        definitions = [context.validation_definitions.add(definition)]
        checkpoint = gx.Checkpoint(name=f"nightly_{number}", validation_definitions=definitions)
        checkpoint = context.checkpoints.add(checkpoint)
        for seed in range(6):
            checkpoint.run({"dataframe": table(number * 6 + seed, dirty=seed >= 3)})


def build(project, only_newest):
    """Time `build_data_docs` alone, for all results or, as a checkpoint does, for one."""
    context = gx.get_context(mode="file", project_root_dir=project)
    wanted = None
    if only_newest:
        keys = context.validation_results_store.list_keys()
        wanted = [max(keys, key=lambda key: key.run_id.run_time)]
    started = time.perf_counter()
    context.build_data_docs(resource_identifiers=wanted)
    print(json.dumps(time.perf_counter() - started))


if __name__ == "__main__":
    action, folder = sys.argv[1], Path(sys.argv[2])
    validate(folder) if action == "validate" else build(folder, only_newest=action == "add")
