from proofbook.base.digests import files_under
from proofbook.evidence.mutation_table.mutations import read_mutations
from support import PROJECT


def test_each_mutation_of_a_safeguard_still_applies_and_names_its_tests():
    """Running them takes minutes, so that is left to the command at the top of their file."""
    source = {f"{part}/{name}" for part in ("lib", "notebooks") for name in files_under(PROJECT / part)}
    mutations = read_mutations(PROJECT / "params/safeguards.mutations.yaml", PROJECT, source)
    for selection in {each for mutation in mutations for each in mutation.tests}:
        file, *names = selection.partition("[")[0].split("::")
        text = (PROJECT / file).read_text(encoding="utf-8")
        assert all(name in text for name in names), selection
