import type { Finding, Severity } from "./findings.js";

export type GuardedKind = "state_dir" | "config" | "config_include" | "tls_key";

/** A file or folder that other users should keep out of, with its permission bits. */
export interface Guarded {
  readonly kind: GuardedKind;
  readonly path: string;
  readonly mode: number;
}

type Rule = readonly [bits: number, name: string, severity: Severity, exposure: string];

const SECRET_FILE: ReadonlyArray<Rule> = [
  [0o022, "perms_writable", "critical", "can be changed by other users"],
  [0o004, "perms_world_readable", "critical", "can be read by every user"],
  [0o040, "perms_group_readable", "warn", "can be read by its group"],
];

/** The first rule that applies is reported. */
const KINDS: Readonly<Record<GuardedKind, { label: string; rules: ReadonlyArray<Rule> }>> = {
  state_dir: {
    label: "The state folder",
    rules: [
      [0o002, "perms_world_writable", "critical", "can be changed by every user"],
      [0o020, "perms_group_writable", "warn", "can be changed by its group"],
      [0o044, "perms_readable", "warn", "can be read by other users"],
    ],
  },
  config: { label: "The config", rules: SECRET_FILE },
  config_include: { label: "An included config file", rules: SECRET_FILE },
  tls_key: { label: "The TLS key", rules: SECRET_FILE },
};

/** Only the owner keeps any permission, and gains none. */
export const tightened = ({ mode }: Guarded): number => mode & ~0o077;

export const permissionFindings = (guarded: Guarded): ReadonlyArray<Finding> => {
  const { kind, path, mode } = guarded;
  const rule = KINDS[kind].rules.find(([bits]) => mode & bits);
  if (!rule) return [];
  const [, name, severity, exposure] = rule;
  return [
    {
      checkId: `fs.${kind}.${name}`,
      severity,
      title: `${KINDS[kind].label} ${exposure}`,
      detail: `${path} has mode ${mode.toString(8)}.`,
      remediation: `Run "chela security audit --fix", which makes it ${tightened(guarded).toString(8)}.`,
    },
  ];
};
