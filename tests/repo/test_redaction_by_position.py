"""In each example, «this» is what must be hidden. Everything else must stay as it is."""

import json
import re

import pytest

from bench.secrets_corpus import all_forms, samples
from citepack.repo.redaction import find_secrets, redact

HIDDEN = [
    ("a.py", 'password = "«hunter2»"'),
    ("a.py", 'api_key = "«secret»"'),
    ("a.py", 'PASSWORD = "«Please let me in»"'),
    ("a.py", 'PASSWORD = "«my secret password»"'),
    ("a.py", 'password = "«it\\"s a walnut»"  # odd'),
    ("a.py", 'password = "«amber»" + "«fox»"'),
    ("a.py", "# password: «Summer2024x»"),
    ("a.py", '# password = "«amber badger»"'),
    ("a.py", 'CONFIG = """\ndb:\n  password: «amberbadger»\n"""'),
    ("a.py", 'API_KEYS = {"shop": "«amberbadger»", "mail": "«canyondolphin»"}'),
    ("a.py", 'API_KEY_MAPS = "«amberbadger»"'),
    ("a.py", 'os.environ.setdefault("DB_PASSWORD", "«amberbadger»")'),
    ("a.py", 'password = os.environ.get(\n    "LOGIN",\n    "«amberbadger»",\n)'),
    ("a.py", 'password = given if given else "«amberbadger»"'),
    ("a.py", 'password = "«amberbadger»" if testing else given'),
    ("a.py", 'os.system("mysql -u root -p«amberbadger» shop")'),
    ("a.py", 'run(["mysql", "-u", "root", "-p«amberbadger»"])'),
    ("a.py", 'run(["sshpass", "-p", "«amberbadger»", "ssh"])'),
    ("a.py", 'dsn = f"host={host} password=«amberbadger» user={user}"'),
    ("a.py", "dsn = \"host=db password='«amber badger»' user=app\""),
    ("a.py", 'dsn = "DRIVER={SQL Server};UID=sa;PWD=«amber badger»;Encrypt=yes"'),
    ("a.py", 'url = "amqp://shop:«p@ss/w0rd#1»@queue:5672/"'),
    ("a.py", 'url = "postgres://shop:«amber badger»@db/shop"'),
    ("a.py", '@click.option("--password", default="«amberbadger»")'),
    ("a.py", 'headers["Authorization"] = "Bearer «amberbadger»"'),
    ("a.py", 'headers = {"Authorization": "«amberbadgercanyon»"}'),
    ("a.py", 'STRIPE_KEY = "«amberbadger»"\nSHOP_KEY = "«amber7badger9»"'),
    ("a.js", "const { password = '«amberbadger»' } = options;"),
    ("a.js", "const password = testing ? '«amberbadger»' : '«canyondolphin»';"),
    ("a.js", "page.fill('#password', '«amberbadger»');"),
    ("a.js", "const quote = /[\"']/;\nconst auth = { user: 'shop', pass: '«amberbadger»' };"),
    ("a.ts", "private readonly secret: string | undefined = '«amberbadger»';"),
    ("a.go", 'request.SetBasicAuth("shop", "«amberbadger»")'),
    ("a.go", 'Config{Password: aws.String("«amberbadger»")}'),
    ("a.go", 'url.UserPassword("shop", "«amberbadger»")'),
    ("a.go", 'password := getEnv("LOGIN", "«amberbadger»")'),
    ("a.rs", "fn f<'a>(x: &'a str) { let password = \"«amberbadger»\"; }"),
    ("a.rs", 'let password = r#"«amber"badger»"#;'),
    ("a.c", 'strcpy(password, "«amberbadger»");'),
    ("a.cpp", 'std::string password{"«amberbadger»"};'),
    ("a.cpp", 'const std::string password("«amberbadger»");'),
    ("a.java", 'char[] password = "«amberbadger»".toCharArray();'),
    ("a.java", 'if ("«amberbadger»".equals(password)) {}'),
    ("a.java", 'Map.of("user", "shop", "password", "«amberbadger»");'),
    ("a.java", 'conf.set("fs.s3a.secret.key", "«amberbadger»");'),
    ("a.rb", "password = %q(«amber badger»)"),
    ("a.rb", "fill_in 'Password', with: '«amberbadger»'"),
    ("a.php", "$password = '«$tr0ngP4ss»';"),
    ("a.lua", "local password = [[«amber badger»]]"),
    ("a.clj", '{:user "shop" :password "«amberbadger»"}'),
    ("a.erl", '{password, "«amberbadger»"}'),
    ("a.html", '<script>\nconst password = "«amberbadger»";\n</script>'),
    ("a.html", '<input type="password" value="«amber badger»">'),
    ("a.xml", '<add name="Shop" connectionString="Server=db;Password=«amber badger»;Pooling=no"/>'),
    ("a.xml", '<property\n  name="password"\n  value="«amberbadger»"/>'),
    ("a.xml", '<setting name="Password" serializeAs="String">\n <value>«amberbadger»</value>'),
    ("a.xml", "<password>«amber&amp;badger»</password>"),
    ("a.yml", "password: «$ecretwalnut»"),
    ("a.yml", "password: «p@ss#w0rd»  # rotate"),
    ("a.yml", "password: '«it''s a walnut»'"),
    ("a.yml", "password: «12345678»"),
    ("a.yml", "password: «amber badger»\n  «canyon dolphin»\nuser: shop"),
    ("a.yml", 'password: "«amber badger»\n  «canyon dolphin»"\nuser: shop'),
    ("a.yml", "# password: «amberbadger»"),
    ("a.yml", "note: it's fine\npassword: «amberbadger»\r\nuser: shop\r\n"),
    ("a.yml", "users:\n- password: «amberbadger»\n  name: shop"),
    ("a.yml", "env:\n  - value: «amberbadger»\n    name: DB_PASSWORD"),
    ("a.yml", "env: [{name: DB_PASSWORD, value: «amberbadger»}]"),
    ("a.yml", "command: redis-server --requirepass «amberbadger»"),
    ("a.yml", 'command: ["redis-server", "--requirepass", "«amberbadger»"]'),
    ("a.yml", "headers:\n  Authorization: Bearer «amberbadger»"),
    ("a.yml", "db: {password: «amber badger», user: shop}"),
    ("a.yml", "password: ${{ secrets.LOGIN || '«amberbadger»' }}"),
    (
        "a.yml",
        "items:\n- kind: Secret\n  data:\n    a: «YW1iZXI=»\n- kind: Pod\n  data:\n    a: shown",
    ),
    ("a.yml", "kind: Secret\nstringData: {login: «amberbadger»}"),
    ("a.yml.j2", "password: «amberbadger»"),
    ("a.json", '{"value": "«amberbadger»", "name": "DB_PASSWORD"}'),
    ("a.json", '{"auths": {"registry.test": {"auth": "«c2hvcDphbWJlcmJhZGdlcg==»"}}}'),
    ("a.json", '{"kty": "oct", "kid": "shop", "k": "«YW1iZXJiYWRnZXJjYW55b24»"}'),
    ("a.json", '{"password":\n  "«amberbadger»"}'),
    ("a.toml", 'db = { user = "shop", password = "«amber badger»" }'),
    ("a.toml", 'password = """\n«amber badger»\n"""'),
    ("a.ini", "password = «amber;badger#1»"),
    ("a.properties", "db.password «amberbadger»"),
    ("a.properties", "db.password=«amber #1 badger»"),
    ("a.properties", "\ufeffpassword=«amberbadger»"),
    ("a.sh", 'PASSWORD="«$tr0ngP4ssXq»"'),
    ("a.sh", "PASSWORD='«$walnut»'"),
    ("a.sh", "PASSWORD=«amber\\ badger» ./run"),
    ("a.sh", 'docker run -e "DB_PASSWORD=«amber badger»" shop'),
    ("a.sh", 'curl -d \'{"password": "«amber badger»"}\' localhost'),
    ("a.sh", "curl -d 'user=shop&password=«amberbadger»&next=1' localhost"),
    ("a.sh", "cat > a.yml <<EOF\npassword: «amberbadger»\nEOF"),
    ("a.sh", "echo 'shop:«amber badger»' | chpasswd"),
    ("a.sh", "psql -c \"alter user shop password '«amberbadger»'\""),
    ("a.sh", "git config user.password «amberbadger»"),
    ("run", "#!/usr/bin/env bash\nTOKEN=«amberbadger»"),
    ("a.bat", 'set "PASSWORD=«amber badger»"'),
    ("Dockerfile.dev", 'ENV USER=shop \\\n    PASSWORD="«amber badger»"'),
    ("a.sql", 'CREATE USER shop\n  IDENTIFIED BY "«amber badger»";'),
    (
        "a.sql",
        "insert into users (name, password) values ('a', '«amber»'), ('b', md5('«badger»'));",
    ),
    ("a.tf", 'variable "db_password" { default = "«amberbadger»" }'),
    ("a.tf", 'variable "token" {\n  validation {\n    x = 1\n  }\n  default = "«amberbadger»"\n}'),
    ("a.md", "- **Password:** `«amberbadger»`"),
    ("a.md", "Log in as admin with password `«Summer2024x»`."),
    ("a.md", "| Password | «Summer2024x» |"),
    ("a.md", "Run `export API_KEY=«amberbadger»` first."),
    ("a.md", "```python\npassword = given\n```\n\n    password: «amberbadger»"),
    ("a.txt", "Password: «correct horse battery»"),
    ("", "Log in with password=«amberbadger» and see"),
    ("", "The password is «Summer2024x»."),
    ("", "+  password: «amberbadger»"),
    ("", "config.yml:3:  password: «amberbadger»"),
    ("a.txt", '    PASSWORD = \'«amberbadger»\'\n    """\n    def f():\n    """'),
    ("a.py", 'password: Annotated[str, Field(min_length=8)] = "«amberbadger»"'),
    ("a.py", 'x = env.str("SECRET_KEY", default="«amberbadger»")'),
    ("a.py", 'x = getattr(settings, "API_TOKEN", "«amberbadger»")'),
    ("a.py", 'PASSWORD = \\\n    "«amberbadger»"'),
    ("a.py", 'keyring.set_password("shop", "keeper", "«amberbadger»")'),
    ("a.go", 'Password string `env:"LOGIN" envDefault:"«amberbadger»"`'),
    ("a.rs", 'const TOKEN: &[u8] = b"«amberbadger»";'),
    ("a.tf", 'password = var.a != "" ? var.a : "«amberbadger»"'),
    ("a.yml", "passwords:\n  admin: «amberbadger»"),
    ("a.yml", f"password: «{'amber' * 4000}»"),
    ("a.sh", f"PASSWORD=«{'amber' * 4000}» ./run"),
    ("a.sh", "openssl rsa -passin pass:«amberbadger»"),
    ("a.xml", "<param-name>password</param-name><param-value>«amberbadger»</param-value>"),
    ("a.csv", 'user,password,role\nshop,«amberbadger»,admin\n"a,b","«amber, badger»",guest'),
    ("a.yml", "password: «$uperSecret»"),
    ("a.php", '$password = "«Pa$$word»";'),
    ("locales/de.yml", "smtp_password: «Summer2024x»"),
]
SHOWN = [
    ("a.py", "password = candidate\ntoken = base64Token\nsecret = Summer2024x"),
    ("a.py", 'password = os.environ["DB_PASSWORD"]\ntoken = os.getenv("TOKEN", "")'),
    ("a.py", 'password = request.form.get("password")\nsecret = get_secret("shop-login")'),
    ("a.py", 'password = forms.CharField(label=_("Password"), help_text="Keep it safe")'),
    ("a.py", 'password = getpass("Password: ")\npassword = input("Now type it: ")'),
    ("a.py", 'fields = ("username", "password", "email")\nrows.values("password", "email")'),
    ("a.py", 'PASSWORD_FIELD = "user_login"\nTOKEN_URL = "/oauth/token"'),
    ("a.py", 'password = f"{prefix}-{suffix}"\nheaders = {"Authorization": f"Bearer {token}"}'),
    ("a.py", 'url = "login?password=" + password + "&next=" + target'),
    ("a.py", 'log.info("Invalid token: %s", token)\nraise Denied("Bad password: too short")'),
    ("a.py", 'def f(password):\n    """Log in.\n\n    password: The one to check.\n    """'),
    ("a.py", 'def f(token):\n    """Args:\n        token: Access credential\n    """'),
    ("a.py", 'class Token:\n    """Smallest unit"""'),
    ("a.py", 'if token == "endblock" or token.kind == "operator": token = "identifier"'),
    ("lexer.py", 'token = "ellipsis"\nPLUS_TOKEN = "plus_sign"'),
    ("a.py", 'eos_token = "endoftext"\nmax_tokens = 1000000\nsort_key = "created_at"'),
    ("a.py", 'cursor.execute("UPDATE users SET password=%s WHERE token=:token")'),
    ("a.py", 'cursor.execute("SELECT 1 FROM a, b WHERE a.token=b.token")'),
    ("a.py", 'ERRORS = {"password": "Password must be at least 8 characters"}'),
    ("a.py", 'url = f"postgres://{user}:{password}@{host}/shop"'),
    ("a.py", 'after = [("auth", "0001_initial")]  # but --password suffers from it too'),
    ("a.kt", 'header("Authorization", "Client-ID " + id); val password = "$user:$password"'),
    ("a.ts", "const STORAGE_KEYS = { theme: 'shop-theme' }; getKey(privateKey, 'decrypt');"),
    ("a.go", 'config.HasActiveToken("shop.test"); config.Login("shop.test", "keeper", "")'),
    ("a.php", "['auth' => ['guards', 'providers', 'defaults'], 'token' => hash('sha256', $a)]"),
    (
        "a.md",
        "* `password`: próximos capítulos\n\nFlags to pass to `rustc`. Ein JWT-Token verwenden",
    ),
    ("a.py", 'password = password.encode("latin1"); token = "Bearer " + given'),
    ("a.json", '{"name": "withscores", "token": "WITHSCORES", "event": "user:password:changed"}'),
    ("a.ts", "interface Login { password: string; token?: Token }"),
    ("a.ts", "const type = shown ? 'password' : 'text';"),
    ("a.ts", "fetch(url, { credentials: 'same-origin' }); const secret = `${a}:${b}`;"),
    ("a.ts", "enum Field { Password = 'password', ApiKey = 'api_key', Token = 'TOKEN' }"),
    ("a.ts", "const RESET_PASSWORD = 'auth/RESET_PASSWORD', SET_TOKEN = 'SET_TOKEN';"),
    ("a.tsx", '<Input type="password" name="password" placeholder="At least eight" />'),
    ("a.go", 'type Login struct {\n\tPassword string `json:"pw,omitempty"`\n}'),
    ("a.go", 'password := flag.String("password", "", "what to log in with")'),
    ("a.php", "['password' => 'required|min:8', 'token' => \"$token\"]"),
    ("a.json", '{"password": "Password", "confirmPassword": "Confirm password"}'),
    ("a.json", '{"password": "Mot de passe", "forgotPassword": "Lost it?"}'),
    ("a.json", '{"password": {"type": "string", "format": "password"}, "js-tokens": "^4.0.0"}'),
    ("i18n/id.json", '{"password": "Kata sandi", "token": "Tanda"}'),
    ("a.html", '<label for="password">Your login</label>'),
    ("a.xml", "<password>${env.LOGIN}</password><token>@token@</token>"),
    ("a.yml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.TOKEN }}\nsecret: $LOGIN"),
    ("a.yml", "password: '{{ vault_login }}'\ntoken: !Ref Login\nsecret: <your secret>"),
    ("a.yml", "a: &login x\npassword: *login\nid-token: write\nsecrets: inherit"),
    ("a.yml", "password:\n  type: string\n  description: What to log in with"),
    (
        "a.yml",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: shop\n      key: a",
    ),
    ("a.yml", "- name: DB_PASSWORD\n- name: USER\n  value: shopkeeper"),
    ("a.yml", "- name: Check the password\n  value: shopkeeper"),
    ("a.yml", "secretName: shop-login\nexistingSecret: shop\npassword_file: /run/secrets/db"),
    ("a.yml", "kind: ConfigMap\ndata:\n  mode: production\n---\nkind: Secret\ndata: {}"),
    ("a.yml", "secrets:\n  - db-login\n# The password: ask an admin for it"),
    ("a.sh", 'PASSWORD=$1\nTOKEN="$(cat file)"\nSECRET=$given\nrun --password "$PASSWORD"'),
    ("a.sh", 'TOKEN=`cat file`\nPASSWORD="${LOGIN:?is needed}"\nread -p "Password: " answer'),
    ("a.sh", "mkdir -p build/output\nmysql -u root -p shop\ndocker run -p 8080:80 mysql"),
    ("a.sh", "docker login --password-stdin registry.test\ndocker build --secret id=npm,src=a ."),
    ("a.conf", "proxy_pass http://backend;\nfastcgi_pass backend;"),
    (
        "a.tf",
        'password = var.login\ntoken = "${var.token}"\nvariable "secret" {\n  type = string\n}',
    ),
    ("a.sql", "CREATE TABLE users (password VARCHAR(255) NOT NULL, token TEXT);"),
    (
        "a.md",
        "Pass `--password` to log in. The token: a short string.\n\n--token TOKEN  Who you are",
    ),
    ("", "password = candidate.strip()\ntoken = base64Token\nconnect(password=password)"),
    ("", "def check(candidate):\n    password = candidate\n"),
    ("", "Fix password: reset link expired too early\nauth: handle timeouts"),
    ("", "http://localhost:8080/users/@me and git@host:shop/shop.git"),
]


@pytest.mark.parametrize(("path", "marked"), HIDDEN + SHOWN, ids=lambda text: text[:40])
def test_exactly_the_marked_values_are_hidden(path, marked):
    redacted = redact(re.sub("[«»]", "", marked), path)
    assert redacted == re.sub("«.*?»", "<redacted>", marked)
    assert find_secrets(redacted, path) == []


@pytest.mark.parametrize("form", all_forms(), ids=lambda form: form.path)
def test_no_generated_value_survives(form):
    for sample in samples([form]):
        redacted = redact(sample.text, form.path)
        assert not sample.leaks_into(redacted), redacted
        assert redacted.count("\n") == sample.text.count("\n")


def test_a_notebook_stays_json_and_keeps_its_variables():
    def notebook(value):
        source = ["é = '😀'\n", f'connect(password="{value}", token=given)\n']
        output = {"output_type": "stream", "text": [f"password: {value}\n"]}
        return {"cells": [{"cell_type": "code", "outputs": [output], "source": source}]}

    for indent in (None, 1):
        redacted = redact(json.dumps(notebook("größe walnut"), indent=indent), "a.ipynb")
        assert json.loads(redacted) == notebook("<redacted>")


def test_only_a_shape_is_certain():
    token = "ghp_" + "a1B2c3D4e5" * 4
    found = find_secrets(f'password = "amberbadger"\ntoken = "{token}"\n', "a.py")
    assert [(s.kind, s.certain) for s in found] == [("credential", False), ("GitHub token", True)]
