"""The playground in Chromium, against the real service and models."""

import json
import subprocess

import pytest
from playwright.sync_api import Error, expect

WRONG = "She won her first Nobel Prize in 1921."
SAMPLES = ["The mill is in Orvale.", "The mill stands in Orvale.", "Orvale has a mill."]


@pytest.fixture
def ui(open_playground, service):
    return open_playground(service.url)


def test_the_example_from_one_click_to_the_graph(ui):
    expect(ui["#mode-ask"]).to_be_disabled()
    expect(ui["#no-llm"]).to_be_visible()
    expect(ui["#key"]).to_be_hidden()
    ui.score_example()
    expect(ui["#headline"]).to_have_text("Distrust 1 of 6 facts")
    assert [text for text, trust in ui.shading() if trust == "distrust"] == [WRONG]
    assert ui["#answer"].text_content() == ui["#response"].input_value()

    # The worst sentence is open from the start, and its band is a word as well as a colour.
    expect(ui.page.get_by_role("button", name="1921. ✕ distrust", pressed=True)).to_be_visible()
    expect(ui[".votes"]).to_contain_text("4 disagree")
    expect(ui[".quotes q"].first).to_contain_text("1903")
    ui[".sentence"].nth(1).click()
    expect(ui[".fact h3"]).to_have_text("She was born in Warsaw in 1867.")
    expect(ui[".votes"]).to_contain_text("4 agree")
    expect(ui[".quotes q"].first).to_contain_text("Warsaw")

    response = ui["#response"].input_value()
    expect(ui["#filtered"]).to_have_text(response.replace(f"{WRONG} ", ""))
    ui["#limit"].fill("1")
    expect(ui["#filtered"]).to_have_text(response)
    ui["#limit"].fill("0")
    expect(ui["#filter-note"]).to_have_text("Empty, since no fact is kept.")
    expect(ui["#filtered"]).to_be_empty()

    ui.page.get_by_label("Graph").check()
    expect(ui["#answer"]).to_be_hidden()
    expect(ui["#graph button.node"]).to_have_count(6)
    expect(ui["#graph-match"]).to_contain_text("Sample 1 disagrees")
    expect(ui["#graph .chosen[data-verdict=contradicted] path"].first).to_be_visible()
    assert ui["#graph .arcs path"].count() > 0
    ui["#graph-sample"].select_option("Sample 2")
    expect(ui["#graph div.node"]).to_have_count(4)
    ui["#graph button.node"].last.click()
    expect(ui["#graph .matched"]).to_have_text("She died in 1934, in France.")


def test_the_slider_waits_for_a_pause_and_ignores_an_overtaken_reply(ui):
    ui.score_example()
    held = []
    ui.page.route("**/filter?*", lambda route: held.append(route), times=1)
    with ui.page.expect_request("**/filter?*"):
        ui["#limit"].fill("1")
    expect(ui["#preview"]).to_have_attribute("aria-busy", "true")
    ui.requests.clear()
    ui["#limit"].evaluate(
        """slider => [0.9, 0.6, 0.3, 0].forEach(value => {
            slider.value = value;
            slider.dispatchEvent(new Event("input"));
        })"""
    )
    expect(ui["#filter-note"]).to_contain_text("Empty")
    assert [request.post_data_json["max_uncertainty"] for request in ui.requests] == [0]
    held[0].fulfill(response=held[0].fetch())
    ui.page.wait_for_timeout(200)
    expect(ui["#filtered"]).to_be_empty(timeout=1)


def test_a_lost_service_leaves_no_old_result_standing(ui):
    ui.score_example()
    ui.page.context.set_offline(True)
    ui["#limit"].fill("0.2")
    expect(ui["#filter-note"]).to_contain_text("No preview. The service can't be reached")
    expect(ui["#filtered"]).to_be_empty()
    ui["#score"].click()
    expect(ui["#failure"]).to_contain_text("The service can't be reached")
    expect(ui["#result"]).to_be_hidden()


def test_markup_stays_text_everywhere(ui):
    markup = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    text = f"The mill {markup} is in <b>Orvale</b>."
    ui.add_to_requests(facts=[text], support=[[1, 1]])
    ui.score(text, [text, SAMPLES[0]])
    ui["#limit"].fill("1")
    expect(ui["#filter-note"]).to_contain_text("1 of 1")
    assert ui["#answer"].text_content() == text
    expect(ui[".fact h3"]).to_contain_text(markup)
    expect(ui["#graph button.node"]).to_contain_text(markup)
    expect(ui["#filtered"]).to_contain_text(markup)
    assert ui["main script, main img, #answer b"].count() == 0
    assert ui.page.evaluate("window.ran") is None
    with pytest.raises(Error, match="TrustedHTML"):
        ui.page.evaluate("document.body.innerHTML = '<b>markup</b>'")
    ui.faults.clear()


def test_emoji_do_not_shift_the_shading(ui):
    first, second = "The 🏭👩‍🔧 mill is in Orvale.", "It was built in 1702 by 𠮷田."
    ui.score(f"{first}\n\n{second}", SAMPLES)
    assert [text for text, _ in ui.shading()] == [first, second]


def test_shared_unjudged_and_unplaced_facts_never_look_safe(ui):
    response = "The mill is in Orvale and grinds rye. It has a red wheel. It was built in 1702."
    verdicts = {
        "The mill is in Orvale.": 1,
        "The mill grinds rye.": {"supported": 0, "contradicted": 1},
        "It has a red wheel.": 1,
        "It was built in 1702.": None,
        "Quokkas juggle.": 0,
    }
    support = [[verdict] * 3 for verdict in verdicts.values()]
    ui.add_to_requests(facts=list(verdicts), support=support, options={"smoothing": 0})
    ui.score(response, SAMPLES)
    assert [trust for _, trust in ui.shading()] == ["distrust", "ok", "unjudged"]
    expect(ui["#headline"]).to_have_text("Distrust 3 of 5 facts")
    expect(ui["#warnings"]).to_contain_text("verdicts are missing")
    expect(ui[".fact"]).to_contain_text("No score: treat it as unsafe")
    expect(ui[".votes"]).to_contain_text("3 gave no verdict")
    expect(ui["#unplaced [data-trust=distrust]"]).to_have_text("Quokkas juggle.")
    ui[".sentence"].first.click()
    expect(ui[".fact h3"]).to_have_text(["The mill grinds rye.", "The mill is in Orvale."])
    ui["#limit"].fill("1")
    expect(ui["#filter-note"]).to_contain_text("4 of 5")
    expect(ui["#filtered"]).not_to_contain_text("1702")
    ui.page.get_by_label("Graph").check()
    expect(ui["#graph-legend"]).to_contain_text("gave no verdict")


def test_an_unscored_answer_shows_nothing_of_the_good_one_before_it(ui):
    ui.score_example()
    ui.page.get_by_label("Graph").check()
    ui.score("I'm sorry, but I can't help with that.", SAMPLES)
    expect(ui["#headline"]).to_have_text("Not scored")
    expect(ui["#summary"]).to_contain_text("refusal")
    expect(ui["#answer"]).to_be_visible()
    assert ui["[data-trust=ok]:visible, .fact, #filter:visible, #graph:visible"].count() == 0


def test_bad_input_is_explained_and_kept(ui):
    ui["#score"].click()
    expect(ui["#form-problem"]).to_have_text("Paste the answer to check.")
    ui["#response"].fill("The mill is in Orvale.")
    ui["#score"].click()
    expect(ui["#samples textarea"].first).to_be_focused()
    expect(ui["#form-problem"]).to_contain_text("at least one sample")

    ui.add_to_requests(samples=["A mill."] * 101)
    ui.fill("The mill is in Orvale.", ["", SAMPLES[0], SAMPLES[1]])
    ui["#score"].click()
    expect(ui["#failure-title"]).to_have_text("Limit exceeded")
    expect(ui["#failure-detail code"].first).to_have_text("samples")
    expect(ui["#response"]).to_have_value("The mill is in Orvale.")
    ui.button("Remove sample 1").click()
    expect(ui["#samples textarea"]).to_have_value(SAMPLES[1])


def test_by_keyboard_alone(ui):
    keys = ui.page.keyboard

    def tab_to(target):
        for _ in range(40):
            keys.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    tab_to(ui["#response"])
    keys.insert_text("It was built in 1702. The mill is in Orvale.")
    keys.press("Tab")
    keys.insert_text(SAMPLES[0])
    keys.press("Control+Enter")
    expect(ui["#headline"]).to_be_focused()
    expect(ui["#warnings"]).to_contain_text("Only 1 sample")
    tab_to(ui[".sentence"].last)
    keys.press("Space")
    expect(ui[".fact h3"]).to_have_text("The mill is in Orvale.")
    tab_to(ui["#limit"])
    keys.press("End")
    expect(ui["#filtered"]).to_contain_text("1702")
    tab_to(ui["#show-text"])
    keys.press("ArrowRight")
    tab_to(ui["#graph button"].last)
    keys.press("Enter")
    expect(ui["#graph-match"]).to_contain_text("Sample 1 agrees")


def test_on_a_phone_in_the_dark(open_playground, service):
    screen = {"width": 340, "height": 640}
    ui = open_playground(service.url, viewport=screen, has_touch=True, color_scheme="dark")
    expect(ui["body"]).to_have_css("background-color", "rgb(15, 17, 23)")
    ui.score(f"The mill is in Orvale. It is called {'Llanfair' * 90}.", SAMPLES)
    expect(ui["#headline"]).to_be_in_viewport()
    ui[".sentence"].first.tap()
    expect(ui[".sentence"].first).to_be_in_viewport()
    expect(ui[".votes"]).to_be_in_viewport()
    for view in ("Text", "Graph"):
        ui.page.get_by_label(view, exact=True).tap()
        assert ui.page.evaluate("document.documentElement.scrollWidth") == screen["width"]


def test_the_copied_command_sends_the_texts_exactly(open_playground, service, tmp_path):
    ui = open_playground(service.url, permissions=["clipboard-read", "clipboard-write"])
    response = "O'Neil's \"mill\" costs $HOME `pwd` $(pwd) \\n!\nJSON\nIt is in Orvale 🏭\x7f."
    ui.fill(response, SAMPLES)
    command = ui.curl()
    assert ui.page.evaluate("navigator.clipboard.readText()") == command
    assert "\x7f" not in command
    printed = subprocess.run(["sh"], input=command.encode(), capture_output=True, cwd=tmp_path)
    assert json.loads(printed.stdout)["result"]["response"] == response


def test_only_the_pages_own_files_are_served(service):
    with service.client() as http:
        policy = http.get("/").headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        for name in ("index.html", "routes.py", "missing.js"):
            assert http.get(f"/playground/static/{name}").status_code == 404
