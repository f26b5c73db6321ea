import * as fc from "effect/FastCheck";
import type { OpenClawPluginApi } from "../../../domain/contract/api.js";
import { type Diagnostic, formatLocation } from "../../../domain/diagnostics/diagnostic.js";
import { isLasting } from "../../../domain/reload/plan.js";
import { messageOf } from "../../../domain/text.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { causeIn, lacksSurroundings, withoutPlace } from "./calls.js";
import { forAll } from "./property.js";
import { BLIND, loadOnce } from "./registration.js";
import { type Breach, type Laws, mustBeLoaded, type Subject } from "./trial.js";

const MAX_RUNS = 5;
const SHRINKS = 8;
const STAND_IN = "chela-contracts-stand-in";

/** A next version that cannot start, so that the host starts the very services that it has just stopped. */
const brokenVersion = (api: OpenClawPluginApi): void =>
  api.registerService({ id: STAND_IN, start: () => Promise.reject(new Error("This failure is part of a test.")) });

/** A step that finds the plugin stopped starts it first. */
const STEPS = {
  reload: ({ host, entry }) => host.plugins.reload(entry().id),
  "failed reload": ({ rig, service, entry }) =>
    rig.settle(service(Plugins).load({ ...entry(), code: { module: brokenVersion } })),
  stop: ({ rig, service, entry }) => rig.settle(service(Plugins).unload(entry().id)),
  start: ({ start }) => start(),
  restart: ({ restart }) => restart(),
} satisfies Record<string, (subject: Subject) => Promise<unknown>>;

/** A wait takes real time, so it is in one history alone. */
type Step = keyof typeof STEPS | "wait";

const EVERY_STEP = Object.keys(STEPS) as Step[];

const failed = ({ message, location }: Pick<Diagnostic, "message" | "location">, isExcused: boolean): Breach => ({
  level: isExcused ? "warn" : "error",
  code: /did not finish in/.test(message) ? "contract_timeout" : "contract_service_failed",
  message: `A service must start and stop, in time and however often. ${withoutPlace({ message, location })}`,
  fix: isExcused
    ? "Give it the config and the surroundings that it needs."
    : "Let start() return soon and work again after stop(), and let stop() end all that start() began.",
  location,
});

export const serviceLaws: Laws = async (trial) => {
  const { outcome, opened } = await loadOnce(trial, "full", true);
  const { owner, draft, disposers } = mustBeLoaded(outcome);
  const hasLife = draft.registrations.some(isLasting) || !disposers.isEmpty();
  const hasService = draft.registrations.some(({ method }) => method === "registerService");
  if (!hasLife && opened.length === 0) return;
  if (!trial.handles.canSee) trial.report(BLIND);
  const ofTheLoad = new Set(opened.map(({ frame }) => formatLocation(frame)));

  const leaks = async (): Promise<ReadonlyArray<Breach>> =>
    (await trial.handles.lingering()).map(({ kind, frame }) => {
      const isOfLoad = ofTheLoad.has(formatLocation(frame));
      return {
        level: isOfLoad && !hasService ? "warn" : "error",
        code: "contract_handle_leaked",
        message: `A plugin that has stopped must leave nothing open, but ${kind}${isOfLoad ? " from its load" : ""} is still open.`,
        fix: isOfLoad ? "Open it in a service's start(), and close it in stop()." : "Close it in the service's stop().",
        location: trial.locate(frame, owner),
      };
    });

  const live = async (history: ReadonlyArray<Step>): Promise<ReadonlyArray<Breach>> => {
    const breaches: Breach[] = [];
    let heard = 0;
    let isUnstartable = false;
    /** Only the first start may plead its surroundings: a later one has the same. */
    const listen = ({ logs }: Subject["rig"], isFirst = false): void => {
      for (const { diagnostic } of logs.slice(heard)) {
        if (diagnostic?.code !== "service_failed" || diagnostic.pluginId !== owner.id) continue;
        if (diagnostic.registration?.includes(STAND_IN)) continue;
        isUnstartable ||= isFirst && lacksSurroundings(trial, causeIn(diagnostic));
        breaches.push(failed(diagnostic, isUnstartable));
      }
      heard = logs.length;
    };
    const isBroken = (): boolean => isUnstartable || breaches.some(({ level }) => level === "error");

    const rig = await trial.withHost(async (subject) => {
      listen(subject.rig, true);
      for (const step of history) {
        if (isBroken()) break;
        try {
          if (step !== "stop") await subject.start();
          await (step === "wait" ? trial.handles.letRun() : STEPS[step](subject));
        } catch (thrown) {
          breaches.push(failed({ message: messageOf(thrown) }, false));
        }
        listen(subject.rig);
        if (step === "stop" && !isBroken()) breaches.push(...(await leaks()));
      }
      return subject.rig;
    });
    listen(rig);
    if (!breaches.some(({ code, level }) => code === "contract_handle_leaked" && level === "error"))
      breaches.push(...(await leaks()));
    await trial.handles.sweep();
    return breaches;
  };

  await forAll<ReadonlyArray<Step>>(trial, {
    inputs: fc.array(fc.constantFrom(...EVERY_STEP), { maxLength: 6 }),
    examples: hasLife ? [[], EVERY_STEP, ["wait"]] : [[]],
    runs: hasLife ? Math.min(trial.runs, MAX_RUNS) : 1,
    shrinks: SHRINKS,
    show: (history) => ["start", ...history, "close"].join(", "),
    test: live,
  });
};
