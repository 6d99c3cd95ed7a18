"""The brain's history, beside an author who uses git too."""

import pytest

from writingagent.brain import files, repository
from writingagent.brain.toml import update_toml
from writingagent.domain.events import Noticed


@pytest.fixture
def root(writer, git):
    writer.book("One.")
    commit(writer.home.user_folder)
    return writer.home.user_folder


def commit(root):
    return " ".join(repository.commit(root, "Ours"))


def everything(git):
    return git("log", "--all", "--patch")


@pytest.mark.parametrize("place", [".gitignore", "notes/.gitignore", ".git/info/exclude", "general"])
def test_ignored_files_stay_out(root, git, tmp_path, place):
    git("config", "--global", "core.excludesFile", str(tmp_path / "general"))
    files.update(
        tmp_path / place if place == "general" else root / place, lambda old: f"{old}private/\n*.key\n!a.key\n"
    )
    for name in ("notes/private/names.md", "notes/b.key"):
        files.write(root / name, "OKAPI")
    files.write(root / "notes/a.key", "HERON")
    commit(root)
    assert "HERON" in everything(git) and "OKAPI" not in everything(git)
    assert git("status", "--porcelain") == ""


def test_the_repositorys_own_rules_outrank_the_general_ones(root, git, tmp_path):
    files.write(tmp_path / "xdg/git/ignore", "!names.md\nplaces.md\n")
    files.write(root / ".git/info/exclude", "names.md\n")
    for name in ("names.md", "places.md"):
        files.write(root / name, "OKAPI")
    commit(root)
    assert "OKAPI" not in everything(git)


def test_a_gitignore_from_before_the_first_commit_is_kept_and_obeyed(writer, git):
    writer.book("One.")
    files.write((root := writer.home.user_folder) / ".gitignore", "names.md\n")
    files.write(root / "names.md", "OKAPI")
    commit(root)
    assert (root / ".gitignore").read_text() == "names.md\n"
    assert "OKAPI" not in everything(git) and "versions/" not in git("ls-files")


@pytest.mark.parametrize("how", ["notes/names.md", "notes/", "--assume-unchanged", "--skip-worktree"])
def test_a_tracked_file_that_is_now_ignored_gains_nothing(root, git, how):
    files.write(root / "notes/names.md", "Nobody yet.")
    commit(root)
    if how.startswith("--"):
        git("update-index", how, "notes/names.md")
    else:
        files.update(root / ".gitignore", lambda old: f"{old}{how}\n")
    files.write(root / "notes/names.md", "OKAPI")
    assert commit(root) == ""
    assert git("show", "HEAD:notes/names.md") == "Nobody yet."


def test_a_book_called_run_is_committed(writer, root, git):
    writer.book("HERON", title="Run")
    commit(root)
    assert "HERON" in everything(git) and "projects/run/versions" not in git("ls-files")


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick", "revert"])
def test_the_authors_operation_is_left_for_them_to_finish(root, git, operation):
    def save(text):
        files.write(root / "notes.md", text)
        commit(root)

    save("Base.\n")
    git("switch", "-c", "laptop")
    save("Theirs.\n")
    git("switch", "-")
    save("Mine.\n")
    git(operation, "laptop", check=False)
    files.write(root / "notes.md", "Mine.\n")
    git("add", "notes.md")
    files.write(root / "more.md", "More.")
    before = git("rev-parse", "HEAD"), git("status")
    assert f"your git {operation} is under way" in commit(root)
    assert (git("rev-parse", "HEAD"), git("status")) == before
    git(operation, "--abort")
    assert commit(root) == "" and "more.md" in git("ls-files")


def test_what_the_author_staged_is_theirs_to_commit(root, git):
    files.write(root / "notes.md", "Half a thought.")
    git("add", "notes.md")
    files.write(root / "notes.md", "Half a thought, and more.")
    assert "staged changes of your own" in commit(root)
    assert git("rev-list", "--count", "HEAD") == "1" and git("show", ":notes.md") == "Half a thought."


def test_our_commit_that_the_author_took_back_is_not_made_again(root, git):
    files.write(root / "notes.md", "A thought.")
    commit(root)
    git("reset", "--soft", "HEAD~")
    assert "staged changes of your own" in commit(root)


def test_what_we_staged_before_a_failure_is_not_taken_for_the_authors(root, git):
    files.write(root / "notes.md", "HERON")
    (lock := root / ".git" / f"{git('symbolic-ref', 'HEAD')}.lock").touch()
    with pytest.raises(OSError, match="locked"):
        commit(root)
    lock.unlink()
    assert commit(root) == "" and "HERON" in everything(git)


def test_nothing_is_committed_on_a_detached_head(root, git):
    git("switch", "--detach")
    files.write(root / "notes.md", "A thought.")
    assert "detached HEAD" in commit(root)
    assert git("rev-list", "--count", "HEAD") == "1"


def test_a_file_with_conflict_markers_waits_and_the_rest_does_not(root, git):
    files.write(root / "notes.md", "A.\n<<<<<<< HEAD\nOKAPI\n=======\nB.\n>>>>>>> laptop\n")
    files.write(root / "more.md", "HERON")
    assert "notes.md is left out of the git history until the conflict at line 2" in commit(root)
    assert "HERON" in everything(git) and "OKAPI" not in everything(git)


def test_links_bring_in_nothing_from_outside(root, git, tmp_path):
    files.write(root / "notes/names.md", "Nobody yet.")
    commit(root)
    (root / "notes").rename(outside := tmp_path / "outside")
    files.write(outside / "names.md", "OKAPI")
    (root / "notes").symlink_to(outside)
    (root / "link.md").symlink_to(outside / "names.md")
    commit(root)
    commit(root)
    assert "OKAPI" not in everything(git)
    assert git("rev-list", "--count", "HEAD") == "3" and git("status", "--porcelain") == ""


def test_a_password_typed_into_a_record_is_not_committed(writer, root, git):
    folder, url = writer.project.folder, "https://mara:OKAPI@a.example/v1?token=OKAPI"
    update_toml(folder / "project.toml", lambda head: head | {"settings": {"base_url": url}})
    files.write(folder / "sources/survey.md", f"---\nurl: {url}\n---\n\nSilt.")
    commit(root)
    assert "https://***@a.example/v1" in everything(git) and "OKAPI" not in everything(git)
    assert url in (folder / "project.toml").read_text()


async def test_a_run_says_once_that_it_committed_nothing(writer, root, git):
    git("switch", "--detach")
    assert (await writer.write(chapters=2)).phase == "done"
    assert sum(isinstance(event, Noticed) and "detached HEAD" in event.text for event in writer.events) == 1
