import pytest

from plaquecp.io.studies.finding import find_cases


@pytest.mark.parametrize("name", ["Participant ID", "MRN", "Patient No.", "subject_code"])
def test_a_case_list_knows_patients_as_a_label_sheet_does(tmp_path, name):
    (tmp_path / "a.png").touch()
    (tmp_path / "cases.csv").write_text(f"image,patient,{name},Laterality\na.png,,007,L\n")
    (case,) = find_cases([tmp_path]).cases
    assert (case.id, case.patient, case.side) == ("a", "007", "L")
