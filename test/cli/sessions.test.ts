import { join } from "node:path";
import { expect, it } from "vitest";
import { bench, KEY } from "../sessions/support.js";
import { user } from "../support/cli.js";

it("lists, shows and deletes sessions with no gateway", async () => {
  const source = `export default (api) => api.on("session_end", ({ reason }) => console.error("ended: " + reason));`;
  const { chela, home } = user({ watcher: { source } });
  const host = await bench(undefined, { stateDir: join(home, ".chela") });
  await host.turn("\u001b[2Jquestion");
  await host.close();

  expect((await chela("sessions --json")).json).toMatchObject({ count: 1, sessions: [{ key: KEY, messageCount: 2 }] });
  expect((await chela("sessions show s")).stdout).toMatch(/\nuser: question\n\nassistant: ok\n/);
  expect(await chela("sessions delete s")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("ended: deleted"),
  });
  expect(await chela("sessions show s")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No session found"),
  });
});
