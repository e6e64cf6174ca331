"""A small shop, served on loopback from a project's own files."""

import socket
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from citepack.workshop.conditions import Condition

PASSWORD = "tr0ub4dor &3"
_HEAD = """<!doctype html><meta charset="utf-8">
<style>body { font: 18px sans-serif; margin: 40px } label, button { display: block; margin: 14px 0 }
</style>"""
FILES = {
    "index.html": f"""{_HEAD}<h1 id="title">Corner   shop</h1>
<p id="fee">Delivery costs 5</p><p id="greeting">어서 오세요</p><p id="ghost" hidden>Boo</p>
<ul><li class="row">Tea</li><li class="row">Rice</li></ul>
<script>setTimeout(() => document.body.insertAdjacentHTML("beforeend", "<p id=late>Here"), 900)
</script>""",
    "login.html": f"""{_HEAD}<form id="login" action="account.html"
  onsubmit="document.cookie = 'user=' + encodeURIComponent(this.user.value)">
<label>Name <input name="user" autofocus></label>
<label>Password <input id="word" name="word" type="password"></label>
<label><input type="checkbox" data-testid="remember"> Remember me</label>
<select name="size"><option>small<option>large</select>
<button type="button" onclick="word.type = 'text'">Show</button>
<button type="button" onclick="this.textContent = confirm('Sure?') ? 'Gone' : 'Kept'">Erase</button>
<button>Sign in</button></form><div style="height: 2000px"></div>""",
    "account.html": f"""{_HEAD}<p id="who"></p><script>
const user = document.cookie.match(/user=([^;]*)/);
who.textContent = user ? `Hello, ${{decodeURIComponent(user[1])}}` : "Nobody is logged in";
</script>""",
    "broken.html": f'{_HEAD}<h1>Basket</h1><script src="basket.js"></script>',
    "basket.js": """\
function renderBasketTotal(basket) {
  return basket.lines.length;
}
for (const id of [7, 8, 9]) fetch(`/api/stock/${id}`);
fetch("/dropped").catch(() => {});
console.error("The coupon service is off");
renderBasketTotal(undefined);
""",
    "frozen.html": f"{_HEAD}<h1>Wait</h1><script>while (true) {{}}</script>",
    "freezes.html": f'{_HEAD}<button onclick="setTimeout(() => {{ for (;;); }})">Go</button>',
    "booking.html": f"""{_HEAD}
<style>body > * {{ position: absolute; left: 40px; margin: 0 }}</style>
<select id="room" style="top: 40px"><option>Single<option disabled>Twin<option>Suite</select>
<input id="day" type="date" value="2030-01-31" style="top: 100px; width: 160px">
<button id="guest" style="top: 160px"
  onclick="this.textContent = prompt('Who?', 'Nobody')">Guest</button>
<a id="terms" href="terms.html" target="_blank" style="top: 220px">Terms</a>
<input type="file" style="top: 340px">
<p id="booked" style="top: 280px">Nothing</p>
<script>onchange = () => {{ booked.textContent = `${{room.value}} on ${{day.value}}` }}</script>""",
    "terms.html": f"""{_HEAD}<button id="agree" style="width: 90vw; height: 90vh"
  onclick="this.textContent = 'Agreed'">Agree</button>""",
    "shop/fees.py": "def delivery_fee():\n    return 5\n",
    "tests/test_fees.py": "from shop.fees import delivery_fee\n\nassert delivery_fee()\n",
}
RAISE_FEE = "Make delivery cost 7 in index.html"
NO_ERRORS = Condition("noErrors")


def visible(selector):
    return Condition("visible", selector)


def shows(selector, value):
    return Condition("text", selector, value)


def raising_fee(to=7):
    edit = {"op": "replace", "path": "index.html", "old": "costs 5", "new": f"costs {to}"}
    return {"answer": f"Delivery now costs {to}.", "summary": "Raise the fee", "edits": [edit]}


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):
            if self.path == "/never":
                self.server.stopping.wait()
            elif self.path != "/dropped":
                super().do_GET()

    def do_POST(self):
        self.do_GET()

    def send_header(self, name, value):
        if not (name == "Last-Modified" and "undated" in self.path):
            super().send_header(name, value)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.stopping = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.stopping.set()
            server.shutdown()


@contextmanager
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"
