import pytest

from plaquecp import InputError, Settings


def test_toml_sections_name_the_settings(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text("[glds]\ndistance = 2\n[morph]\nmiddle = [20, 60]\n", encoding="utf-8-sig")
    assert Settings.load(path) == Settings(glds_distance=2, morph_middle=(20, 60))


def test_changes_name_what_is_not_default_and_read_back():
    settings = Settings(fps_ring_edges=[0.1, 0.2], resampling_px_per_mm=20, sfm_reach=5.0)
    assert settings.changes() == "sfm_reach=5; fps_ring_edges=[0.1, 0.2]"
    assert Settings.from_changes(settings.changes()) == settings
    assert Settings.from_changes("") == Settings()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[glds]\ndistanse = 2", "the nearest is glds_distance"),
        ("[glds]\ndistance = 1.5", "whole number from 1 to 64"),
        ("[glds]\ndistance = true", "whole number"),
        ("[glds]\ndistance = inf", "whole number"),
        ("[morph]\nmiddle = [50, 25]", "rising order"),
        ("[morph]\nmiddle = 25", "2 numbers"),
        ("[normalization]\nblood_level = 200", "below the adventitia"),
        ("[clinical]\nwhite_from = 20", "above clinical_black_below"),
        ("[glds", "not a TOML file"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "settings.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"settings.toml: .*{cause}"):
        Settings.load(path)
