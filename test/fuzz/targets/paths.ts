import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect } from "vitest";
import { readPath } from "../../../src/domain/gateway/paths.js";
import { claimOf, makeMatcher } from "../../../src/domain/gateway/routes.js";
import { route, serve, withRoutes } from "../../http/support.js";
import { fuzz } from "../harness.js";
import { readingsOf, spellingsOf } from "../path-inputs.js";

const ROUTES = [
  route("/lab/admin", { auth: "gateway", match: "prefix" }),
  route("/lab/key", { auth: "gateway" }),
  route("/open", { match: "prefix" }),
];
const isSecret = (key: string) => /^\/lab\/admin(\/|$)|^\/lab\/key$|^\/api\/channels(\/|$)/.test(key);
const paths = spellingsOf("/lab/admin", "/lab/admin/x", "/lab/key", "/api/channels/x", "/open/../lab/key", "/open/x");

describe("route paths", () => {
  fuzz("one that any parser reads as a guarded route is guarded, and its key is its own key", {
    inputs: paths,
    start: () => {
      const match = makeMatcher(ROUTES.map(claimOf));
      return (path) => {
        const { key, malformed } = readPath(path);
        if (!malformed) expect(readPath(key).key).toBe(key);
        if (readingsOf(path).some(isSecret)) expect(match(path).guarded).toBe(true);
      };
    },
  });

  fuzz("on a real server, no handler is reached by such a path without the secret", {
    cost: 4,
    inputs: paths,
    start: async () => {
      const { port, host } = await serve({ plugins: [withRoutes("lab", ...ROUTES)] });
      return async (path) => {
        const socket = connect(port, "127.0.0.1");
        socket.write(`GET ${path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n`);
        const answer = await text(socket);
        // The server takes spaces around the target for the line's own.
        const allowed = readingsOf(path.trim()).some(isSecret) ? /^HTTP\/1.1 40[01]/ : /^HTTP\/1.1 (200|40[014])/;
        expect(answer).toMatch(allowed);
        expect(answer).not.toMatch(/\r\n\r\n\/lab/);
        expect(host.logs.filter(({ level }) => level === "error")).toEqual([]);
      };
    },
  });
});
