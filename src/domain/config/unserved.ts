import { expandPattern, getIn, isRecord, type Path } from "../data.js";

/** A section that turns on a feature which Chela lacks. It is a warning, since its owner would wait for it in vain. */
interface Unserved {
  /** Dotted; `*` stands for any one key. */
  readonly key: string;
  /** What happens in its place. */
  readonly instead: string;
}

const features: ReadonlyArray<Unserved> = [
  { key: "broadcast", instead: "The routed agent answers alone." },
  ...["channels.*", "channels.*.accounts.*"].map((scope) => ({
    key: `${scope}.execApprovals`,
    instead: "A request for approval is sent as text, and its approvers are not taken from here.",
  })),
];

const isOn = (section: unknown): boolean =>
  isRecord(section) && Object.keys(section).length > 0 && section.enabled !== false;

export const unserved = (config: unknown): ReadonlyArray<{ readonly path: Path; readonly instead: string }> =>
  features.flatMap(({ key, instead }) =>
    expandPattern(config, key)
      .filter((path) => isOn(getIn(config, path)))
      .map((path) => ({ path, instead })),
  );
