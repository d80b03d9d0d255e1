"""A real RFC 3161 authority, on loopback."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

CONFIG = """\
[tsa]
default_tsa = authority
[authority]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
certs = chain.pem
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
[ca]
basicConstraints = critical,CA:true
[stamping]
extendedKeyUsage = critical,timeStamping
"""


class Authority:
    """`openssl ts` behind HTTP, with a root, an intermediate and a signer."""

    def __init__(self, folder, key):
        self.folder, self.root, self.alter = folder, folder / "root.pem", lambda reply: reply
        (folder / "config").write_text(CONFIG)
        (folder / "serial").write_text("01")
        self.openssl(f"req -x509 -newkey {key} -nodes -keyout root.key -out root.pem -subj /CN=Root -days 2")
        for name, issuer, section in (("middle", "root", "ca"), ("tsa", "middle", "stamping")):
            self.openssl(f"req -newkey {key} -nodes -keyout {name}.key -out {name}.csr -subj /CN={name}")
            self.openssl(
                f"x509 -req -in {name}.csr -CA {issuer}.pem -CAkey {issuer}.key -CAcreateserial -days 2 -extfile "
                f"config -extensions {section} -out {name}.pem"
            )
        self.sends("middle", "root")
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                (folder / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
                reply = authority.alter(authority.openssl("ts -reply -config config -queryfile query"))
                self.send_response(200)
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *arguments):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def openssl(self, arguments):
        return subprocess.run(["openssl", *arguments.split()], cwd=self.folder, check=True, capture_output=True).stdout

    def sends(self, *names):
        (self.folder / "chain.pem").write_bytes(b"".join((self.folder / f"{name}.pem").read_bytes() for name in names))
