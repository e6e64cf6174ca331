"""What a person does on the Inspection page."""

from tests.studio.steps import button


def press(page, name):
    button(page, name).click()


def pick(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).click()


def use_endpoint(page, label, url):
    pick(page, label, "MLflow")
    page.get_by_label("URL").fill(url)
