import * as Effect from "effect/Effect";
import { REFUSALS } from "../../../domain/checks/blame.js";
import type { RegistrationMode } from "../../../domain/contract/api.js";
import { type Diagnostic, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { internalEvents, partsOf } from "../../../domain/hooks/internal.js";
import { isHookName } from "../../../domain/hooks/table.js";
import type { Owner } from "../../../domain/plugins/owner.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import { type Pass, passes } from "../../../domain/registrations/modes.js";
import type { Loaded, LoadOutcome } from "../../../domain/registrations/snapshot.js";
import { nearest } from "../../../domain/text.js";
import { makePluginLoader } from "../../../layers/plugins/load-plugin.js";
import { Reporter } from "../../../services/host/reporter.js";
import { PluginCatalog } from "../../../services/plugins/plugin-catalog.js";
import type { OpenHandle } from "./handles/watch.js";
import { type Breach, entryIn, type Laws, mustBeLoaded, notChecked, type Trial } from "./trial.js";

interface Load {
  readonly outcome: LoadOutcome;
  readonly opened: ReadonlyArray<OpenHandle>;
  readonly said: ReadonlyArray<Diagnostic>;
}

/** It goes below `RegistrationModes`, which may answer one mode with a load in another. Nothing is left open. */
export const loadOnce = async (trial: Trial, pass: Pass, watching: boolean): Promise<Load> => {
  trial.handles.followsPromises = true;
  const rig = trial.newRig();
  const loading = Effect.gen(function* () {
    trial.redact = (yield* Reporter).redact;
    const entry = entryIn(yield* PluginCatalog, trial.candidate.manifest.id);
    const said: Diagnostic[] = [];
    const outcome = yield* Effect.catchAll(
      (yield* makePluginLoader)(entry, pass, (diagnostic) => void said.push(diagnostic)),
      (problem) => Effect.succeed<LoadOutcome>({ status: "error", problem }),
    );
    return { outcome, said, opened: watching ? yield* Effect.promise(() => trial.handles.lingering()) : [] };
  });
  try {
    return await rig.onCatalog(loading);
  } finally {
    await trial.handles.sweep();
    rig.clearAway();
  }
};

export const BLIND = notChecked("This runtime has no async hooks, so open handles go unseen.", "Run it on Node too.");

const ownerIn = (outcome: LoadOutcome): Owner | undefined => (outcome.status === "loaded" ? outcome.owner : undefined);

const uses = ({ draft }: Loaded, method: string): boolean => draft.registrations.some((made) => made.method === method);

/** A plugin with no channel meets `setup-only` in the pass over its setup module, if it has one. */
const passFor = ({ candidate: { code, manifest } }: Trial, mode: RegistrationMode): Pass | undefined => {
  if (!passes[mode].setup || !("files" in code) || manifest.channels?.length) return mode;
  if (mode === "setup-runtime") return code.files.setup ? undefined : mode;
  return code.files.setup || code.files.setupModule ? "setup-module" : mode;
};

/** Why a failed or unstable load in this pass does no harm today, if it does none. An open handle has no excuse. */
const excuseFor = (pass: Pass, { code }: Breach, full: Loaded): string | undefined => {
  const { channels, cliCommands } = full.owner.manifest;
  if (pass === "setup-only" || pass === "setup-runtime")
    return channels?.length || uses(full, "registerChannel") ? undefined : "Only a channel is loaded in this mode.";
  if (pass !== "cli-metadata") return undefined;
  if (cliCommands) return "Its manifest has cliCommands, so it is not loaded in this mode.";
  return code === "contract_load_failed" && !uses(full, "registerCli") ? "It has no CLI command to lose." : undefined;
};

const labelsOf = ({ draft }: Loaded): ReadonlyArray<string> =>
  draft.registrations.map(({ method, names }) => labelOf(method, names));

const without = (list: ReadonlyArray<string>, taken: ReadonlyArray<string>): ReadonlyArray<string> =>
  taken.reduce((rest, label) => (rest.includes(label) ? rest.toSpliced(rest.indexOf(label), 1) : rest), list);

const differenceOf = (first: Loaded, second: LoadOutcome): string | undefined => {
  if (second.status !== "loaded")
    return `the second failed: ${second.status === "error" ? second.problem.message : second.reason}`;
  const [before, after] = [labelsOf(first), labelsOf(second)];
  const [lost, gained] = [without(before, after), without(after, before)];
  const parts = [lost.length && `lacks ${lost.join(", ")}`, gained.length && `adds ${gained.join(", ")}`].filter(
    Boolean,
  );
  return parts.length > 0 ? `the second ${parts.join(" and ")}` : undefined;
};

/** Also those that only OpenClaw sends. */
const EVENTS = [
  ...Object.keys(internalEvents),
  ...["received", "transcribed", "preprocessed", "sent"].map((action) => `message:${action}`),
  "session:auto-reset",
].flatMap((event) => [event, partsOf(event).type]);

/** A name that is like no event's may be one that the plugin sends itself. */
const misspeltEvents = ({ draft }: Loaded): ReadonlyArray<Breach> =>
  draft.registrations.flatMap(({ method, names, args: [events] }) =>
    (method === "registerHook" ? [events as string | string[]].flat() : []).flatMap((event): Breach[] => {
      const guess = isHookName(event) ? undefined : nearest(event, EVENTS);
      if (!guess || guess === event.trim()) return [];
      const message = `No event has the name "${event}".`;
      return [{ code: "hook_unknown", registration: labelOf(method, names), message, fix: `Did you mean "${guess}"?` }];
    }),
  );

export const registrationLaws =
  (mode: RegistrationMode): Laws =>
  async (trial) => {
    const pass = passFor(trial, mode);
    if (!pass) return;
    const { outcome, opened, said } = await loadOnce(trial, pass, mode !== "full");
    if (mode === "full" || outcome.status === "disabled") mustBeLoaded(outcome);
    if (mode === "discovery" && !trial.handles.canSee) trial.report(BLIND);
    for (const refusal of said.filter(({ code }) => REFUSALS.includes(code))) trial.report(problemOf(refusal));
    if (outcome.status === "loaded") for (const breach of misspeltEvents(outcome)) trial.report(breach);

    const breaches: Breach[] = [];
    if (outcome.status === "error") {
      const { message, location } = outcome.problem;
      const fix = passes[pass].bare
        ? "api.runtime is empty in this mode. Use it later than register(), or look at api.registrationMode first."
        : "Make register() work in every mode.";
      breaches.push({
        code: "contract_load_failed",
        topic: mode,
        message: `It must load in ${mode} mode. ${message}`,
        fix,
        location,
      });
    }
    const difference =
      outcome.status === "loaded" && differenceOf(outcome, (await loadOnce(trial, pass, false)).outcome);
    if (difference)
      breaches.push({
        code: "contract_registration_unstable",
        topic: mode,
        message: `Two loads in ${mode} mode must register the same, but ${difference}.`,
        fix: "Let only the mode and the config decide what is registered, since a reload calls register() again.",
      });
    if (breaches.length + opened.length === 0) return;

    const full = mustBeLoaded(mode === "full" ? outcome : (await loadOnce(trial, "full", false)).outcome);
    for (const { kind, frame } of opened)
      trial.report({
        code: "contract_handle_opened",
        topic: mode,
        message: `A load in ${mode} mode must open nothing, but it opened ${kind}.`,
        fix: 'Open it in a service\'s start(), or only when api.registrationMode is "full".',
        location: trial.locate(frame, ownerIn(outcome) ?? full.owner),
      });
    for (const breach of breaches) {
      const excuse = excuseFor(pass, breach, full);
      trial.report(excuse ? { ...breach, level: "warn", message: `${breach.message} (${excuse})` } : breach);
    }
  };
