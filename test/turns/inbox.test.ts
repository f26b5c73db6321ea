import * as Effect from "effect/Effect";
import { expect, it, vi } from "vitest";
import { StorageError } from "../../src/domain/storage/records.js";
import { Storage } from "../../src/services/ports/storage.js";
import { Turns } from "../../src/services/turns/turns.js";
import { bench, KEY } from "../sessions/support.js";

const submit = ({ service }: any, runId: string) =>
  Effect.runPromise(service(Turns).submit({ sessionKey: KEY, message: runId, runId }));

const resultOf = ({ service }: any, runId: string): Promise<any> => Effect.runPromise(service(Turns).wait(runId));

/** Lets commits through until `isLast` picks one, and refuses all after it. */
const fillDisk = ({ service }: any, isLast: (writes: string) => boolean) => {
  const { commit } = service(Storage);
  let isFull = false;
  return vi.spyOn(service(Storage), "commit").mockImplementation((writes, claim) => {
    if (isFull) return new StorageError({ code: "storage_full", message: "The disk is full.", fix: "Make room." });
    isFull = isLast(JSON.stringify(writes));
    return commit(writes, claim);
  });
};

it("completes a turn, and uses up its injection, in the commit of its last message", async () => {
  const first = await bench(undefined, { script: ["FINAL"] });
  await first.inject("NEWS");
  const stateDir = first.api.runtime.state.resolveStateDir();
  fillDisk(first, (writes) => writes.includes("FINAL"));
  await submit(first, "a");
  await first.close();
  const second = await bench(undefined, { stateDir });
  expect(await resultOf(second, "a")).toMatchObject({ status: "ok", text: "FINAL" });
  await second.turn();
  expect(second.sent(1)).not.toContain("NEWS");
});

it.each(["the next turn", "closing"])("tells a result that the store refused, and stores it with %s", async (when) => {
  const first = await bench();
  const stateDir = first.api.runtime.state.resolveStateDir();
  const disk = fillDisk(first, () => true);
  await submit(first, "a");
  await resultOf(first, "a");
  expect((await resultOf(first, "a")).error.code).toBe("storage_full");
  disk.mockRestore();
  await (when === "closing" ? first.close() : submit(first, "b"));
  const second = await bench(undefined, { stateDir });
  expect((await resultOf(second, "a")).error.code).toBe("storage_full");
  expect(second.model.requests).toEqual([]);
});

it("does not put a result that the store refused over that of a host which has run the turn since", async () => {
  const first = await bench();
  const stateDir = first.api.runtime.state.resolveStateDir();
  const disk = fillDisk(first, () => true);
  await submit(first, "a");
  await resultOf(first, "a");
  const second = await bench(undefined, { stateDir });
  await Effect.runPromise(second.service(Turns).recover);
  expect(await resultOf(second, "a")).toMatchObject({ status: "ok" });
  disk.mockRestore();
  await first.close();
  expect(await resultOf(second, "a")).toMatchObject({ status: "ok" });
});
