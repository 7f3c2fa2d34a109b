import pytest

from gauss_uq.text.values import command_words, compare_commands


def differences(claimed: str, found: str) -> list[tuple[str, str | None]]:
    match = compare_commands(claimed, found)
    assert match is not None
    assert 0 < match.similarity <= 1
    return [(claimed[slice(*span)], expected) for span, expected in match.differences]


def test_words_lose_prompt_quotes_and_comment_but_keep_their_spans():
    line = '$ git  commit -m "fix # 1"  # save it'
    words = command_words(line)
    assert [word.text for word in words] == ["git", "commit", "-m", "fix # 1"]
    assert [line[slice(*word.span)] for word in words] == ["git", "commit", "-m", '"fix # 1"']


@pytest.mark.parametrize(
    ("claimed", "found"),
    [
        ("ls -la", "$ ls -a -l  # everything"),
        ("tar -xzf backup.tar.gz", "Unpack it with tar -zxf <archive>, then look inside."),
        ("git checkout -b feature", "git checkout -b <branch-name>"),
        ("git commit -m 'one'", 'git commit --message="two"'),
        ("git reset --soft HEAD~1", "Run git reset --soft HEAD^."),
        ("sudo apt-get install -y nginx", "apt install nginx -y"),
        ("python3 -m pip install -U requests", "pip install --upgrade requests"),
        ("fit(x, lr=1e-3, epochs=5)", "model.fit(data, epochs=5, lr=0.001)"),
        ("list.sort()", "Calling nums.sort() changes nums."),
        ("head -n5 a.txt", "head -n 5 b.txt"),
        ("items.sort(reverse=True)", "Call my_list.sort(reverse=True) to sort in place."),
        ("with open('a.txt', 'r') as f:", 'with open("data.txt", "r") as handle:'),
        ("SELECT name FROM users ORDER BY age DESC;", "select title from books order by year desc"),
    ],
)
def test_spelling_and_chosen_names_are_no_differences(claimed, found):
    assert differences(claimed, found) == []


@pytest.mark.parametrize(
    ("claimed", "found", "word", "expected"),
    [
        ("git reset --hard HEAD~1", "git reset --soft HEAD~1", "--hard", "--soft"),
        ("git commit --append", "Run git commit --amend to change it.", "--append", "--amend"),
        ("git reset --soft HEAD~2", "git reset --soft HEAD~1", "HEAD~2", "HEAD~1"),
        ("git branch -D old", "git branch -d topic", "-D", "-d"),
        ("tar -czf a.tgz", "tar -xzf a.tgz", "-czf", "-x"),
        ("chmod 777 key", "Use chmod 600 id_rsa.", "777", "600"),
        ("find . -type d -name x", "find /srv -name y -type f", "d", "f"),
        ("echo hi > log", "echo hi >> log", ">", ">>"),
        ("ps aux | grep -v ssh", "ps aux | grep -i ssh", "-v", "-i"),
        ("items.push(4)", "items.append(4)", "push", "append"),
        ("data = json.load(text)", "obj = json.loads(text)", "load", "loads"),
        ("xs.sort(reverse=False)", "ys.sort(reverse=True)", "False", "True"),
        ("xs.sort(descending=True)", "ys.sort(reverse=True)", "descending", "reverse"),
        ("for i in range(1, 10):", "for n in range(1, 11):", "10", "11"),
        ("fit(x, lr=0.1, epochs=5)", "fit(x, epochs=5, lr=0.01)", "0.1", "0.01"),
        ("PermitRootLogin yes", "PermitRootLogin no", "yes", "no"),
        ("30 17 * * 1-5 /bin/job", "30 18 * * 1-5 /bin/job", "17", "18"),
        ("if count <= limit:", "if count < limit:", "<=", "<"),
        ("open(path, 'w')", "open(name, 'a')", "'w'", "a"),
        ("SELECT a FROM t ORDER BY a ASC", "SELECT b FROM u ORDER BY b DESC", "ASC", "DESC"),
    ],
)
def test_another_word_in_the_same_place_is_a_difference(claimed, found, word, expected):
    assert differences(claimed, found) == [(word, expected)]
    assert not compare_commands(claimed, found).only_extra


@pytest.mark.parametrize(
    ("claimed", "found"),
    [
        ("git reset --hard", "git revert HEAD"),
        ("git stash pop", "git stash list"),
        ("ls -la", "du -sh"),
        ("find . -name x", "You can find many files there."),
        ("1 tsp soda = 3 tsp powder", "Powder is soda with a dry acid already mixed in."),
        ("print(x)", "len(y)"),
        ("total = price * 2", "import os"),
        ("# only a comment", "# only a comment"),
        ("", "ls"),
    ],
)
def test_other_programs_and_unrelated_code_are_no_counterpart(claimed, found):
    assert compare_commands(claimed, found) is None


def test_extra_and_missing_flags_are_told_apart():
    extra = compare_commands("rm -r -f build", "rm -r dist")
    assert extra.only_extra
    assert differences("rm -r -f build", "rm -r dist") == [("-f", None)]
    lacking = compare_commands("rm -r build", "rm -rf dist")
    assert (lacking.differences, lacking.missing) == ((), ("-f",))


def test_swapped_numbers_differ_in_both_places():
    found = "Add 30 18 * * 1-5 /bin/job to the table."
    assert differences("18 30 * * 1-5 /bin/job", found) == [("18", "30"), ("30", "18")]
