"""Relays from one port on loopback to another, but refuses each upload that holds `refused`.

It is a program, as Arrow may wait for an answer without letting other Python threads run.
"""

import select
import socket
import socketserver
import sys


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client = self.request
        with socket.create_connection(("127.0.0.1", int(sys.argv[2]))) as server:
            while True:
                sender = select.select([client, server], [], [])[0][0]
                if not (sent := sender.recv(2**16)):
                    return
                if b"refused" in sent:
                    return client.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                (server if sender is client else client).sendall(sent)


if __name__ == "__main__":
    socketserver.ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Relay).serve_forever()
