import errno
import fcntl
import json
import os

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.infra.files import replacing
from parsesweep.infra.store.contents import Store
from parsesweep.infra.store.locks import LEASE_SECONDS
from parsesweep.infra.tracking.client import without_credentials


def cut(path):
    path.write_bytes(path.read_bytes()[:-3])


def test_a_second_driver_is_refused_until_the_first_ends(tmp_path):
    second = Store(tmp_path).driving()
    with Store(tmp_path).driving(), pytest.raises(InputError, match="another parsesweep"):
        second.__enter__()
    with Store(tmp_path).driving():
        assert Store(tmp_path).exists()


def test_foreign_folders_and_newer_formats_are_refused(tmp_path):
    with pytest.raises(InputError, match="no parsesweep output"):
        Store.open(tmp_path)
    (tmp_path / "report").mkdir()
    with pytest.raises(InputError, match="did not write"), Store(tmp_path).driving():
        pass
    (tmp_path / "store.json").write_text(json.dumps({"format": 99, "id": "x"}))
    with pytest.raises(InputError, match="too new"):
        Store.open(tmp_path)


def test_damaged_data_is_noticed_and_written_again(tmp_path):
    store = Store(tmp_path)
    name = store.put_data(b"sentences")
    cut(next((tmp_path / "data").iterdir()))
    with pytest.raises(InputError, match="damaged"):
        store.get_data(name)
    assert store.get_data(store.put_data(b"sentences")) == b"sentences"


@pytest.mark.parametrize("file", ["trial.json", "model/weights"])
def test_a_trial_with_a_cut_file_is_not_finished(tmp_path, file):
    folder = Store(tmp_path).trial("key")
    folder.finish_training({}, lambda model: (model / "weights").write_bytes(b"12345678"))
    (folder.model / ".DS_Store").touch()
    assert folder.record() is not None
    cut(folder.path / file)
    assert folder.record() is None


def test_a_cut_checkpoint_is_not_used(tmp_path):
    folder = Store(tmp_path).trial("key")
    folder.save_checkpoint(b"some\nstate")
    assert folder.load_checkpoint() == b"some\nstate"
    cut(folder.path / "checkpoint")
    assert folder.load_checkpoint() is None


def test_a_write_that_fails_keeps_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "file") as partial:
        partial.write_text("new")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_credentials_are_cut_from_messages():
    assert without_credentials("at postgresql://me:p@ss@db/x") == "at postgresql://db/x"
    assert without_credentials("at mysql://db/x?password=abc&a=1 now") == "at mysql://db/x now"


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_without_flock_a_lease_keeps_others_out_but_not_for_ever(tmp_path, monkeypatch, number):
    def refuse(*arguments):
        raise OSError(number, os.strerror(number))

    def leave_a_killed_drivers_lease():
        with Store(tmp_path).driving():
            (lease,) = tmp_path.glob(".leases/*")
            content = lease.read_bytes()
        lease.write_bytes(content)
        return lease

    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    lease = leave_a_killed_drivers_lease()
    with pytest.raises(InputError, match="lease ends in"), Store(tmp_path).driving():
        pass
    os.utime(lease, (0, lease.stat().st_mtime - LEASE_SECONDS - 1))
    leave_a_killed_drivers_lease()
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    leave_a_killed_drivers_lease()  # the same job, requeued, need not wait
    monkeypatch.setenv("SLURM_RESTART_COUNT", "2")
    monkeypatch.setenv("SLURM_JOB_ID", "8")
    with pytest.raises(InputError, match="lease ends in"), Store(tmp_path).driving():
        pass
