from tests.index.symbols.marks import check


def test_a_default_export_under_any_name(repo):
    files = {
        "lib/clamp.ts": "export default function clamp(n: number) { return n; }  @@ def",
        "lib/index.ts": "export { default as limit } from './clamp';  @@ import mention",
        "barrel.ts": """
            import { limit as cap } from './lib';  @@ import import
            cap(1);  @@ call
        """,
        "direct.ts": """
            import bound from './lib/clamp';  @@ import mention
            export const f = (clamp: number) => bound(clamp);  @@ no call no
        """,
    }
    check(repo, "lib/clamp.ts:clamp", files)


def test_a_default_export_without_a_name(repo):
    files = {
        "a.js": "export default () => {};  @@ no",
        "b.js": """
            import go from './a';  @@ import
            go();  @@ call
        """,
    }
    check(repo, "a.js:default", files)


def test_commonjs(repo):
    files = {
        "a.js": """
            function send() {}  @@ def
            module.exports = { send, post: send };  @@ import no import
        """,
        "b.js": """
            const { send } = require('./a');  @@ import
            const all = require('./a');
            send(); all.send(); all.post();  @@ call call call
            require('http').send();  @@ no
            const $send = `send ${send}`;  @@ no mention value
        """,
    }
    check(repo, "a.js:send", files)


def test_a_property_of_an_interface(repo):
    code = """
        export interface Props { title: string }  @@ def
        interface Book { title: string }  @@ no
        function Card({ title }: Props) { return null; }  @@ value
        const a: Props[] = [{ title: "" }];  @@ value
        const b: Book = { title: "" };  @@ no
        const c = <Card title="" />;  @@ value
        type T = Props["title"];  @@ value
        a.map((one) => one.title);  @@ value
        async function f(p: Promise<Props>, x: any) {
          return (await p).title + x.title + b.title;  @@ value value? no
        }
    """
    check(repo, "Props.title", {"a.tsx": code})


def test_a_method_through_fields_generics_and_an_interface(repo):
    code = """
        export interface Store { save(): void }  @@ override
        class Disk implements Store { save() {} }  @@ def
        class Cloud { save() {} }  @@ no
        class Box<T> { constructor(public item: T) {} }
        class App {
          private disks = new Map<string, Disk>();
          constructor(private store: Store, private box: Box<Cloud>) {}
          run() {
            this.store.save();  @@ call
            this.disks.get("a")?.save();  @@ call
            this.box.item.save();  @@ no
          }
        }
    """
    check(repo, "Disk.save", {"a.ts": code})


def test_a_method_on_a_prototype_is_guessed(repo):
    code = """
        function Server() {}
        Server.prototype.start = function () {};  @@ def
        new Server().start();  @@ call?
    """
    check(repo, "Server.start", {"a.js": code})


def test_a_callbacks_parameter_through_a_callable_interface(repo):
    code = """
        import type { Mocked } from "vitest";
        class Reply { send() {} }  @@ def
        type Handler<T> = (reply: T) => void;
        interface Route { (path: string, ...handlers: Handler<Reply>[]): void }
        declare const route: Route, fake: Mocked<Reply>, made: ReturnType<typeof make>;
        route("/", (reply) => reply.send());  @@ call
        fake.send(); made.send();  @@ call? call?
    """
    check(repo, "Reply.send", {"a.ts": code})


def test_a_type_and_a_value_of_one_name(repo):
    code = """
        const Mode = 1;  @@ no
        type Mode = typeof Mode;  @@ def no
        const a: Mode = Mode;  @@ type no
    """
    check(repo, "a.ts:2", {"a.ts": code})


def test_the_elements_of_an_index_signature(repo):
    code = """
        interface Theme { ink: string }  @@ def
        const all: { [name: string]: Theme } = { dark: { ink: "" } };  @@ value
        export const ink = (name: string) => all[name].ink;  @@ no value
    """
    check(repo, "Theme.ink", {"a.ts": code})


def test_a_global_and_a_bundlers_alias_are_guessed(repo):
    files = {
        "src/shared/flags.d.ts": "export {};\ndeclare global { const DEBUG: boolean }  @@ def",
        "a.ts": "export const a = DEBUG;  @@ value?",
        "b.ts": "import { DEBUG } from '@app/shared';  @@ import?",
        "c.ts": "import { DEBUG } from 'logger';  @@ no",
    }
    check(repo, "DEBUG", files)
