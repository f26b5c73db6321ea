import { asSecretRef } from "../../../../domain/config/secret-ref.js";
import type { MigrationItem, MigrationPlan } from "../../../../domain/contract/maintenance.js";
import { isRecord } from "../../../../domain/data.js";
import { redact } from "../http/redaction.js";

const REDACTED = "[redacted]";

const SECRET_KEY =
  /(token|secret|passw(or)?d|passphrase|authorization|cookies?|credentials?|(api|access|private|secret)[-_]?key)$/i;

const hide = (value: unknown, parents: ReadonlyArray<unknown>): unknown => {
  if (typeof value === "string") return redact(value);
  if (typeof value !== "object" || value === null) return value;
  if (parents.includes(value)) return REDACTED;
  const inner = (child: unknown): unknown => hide(child, [...parents, value]);
  if (Array.isArray(value)) return value.map(inner);
  const members = Object.entries(value).map(([key, child]) => [
    key,
    SECRET_KEY.test(key) && child !== undefined && !asSecretRef(child) ? REDACTED : inner(child),
  ]);
  return Object.fromEntries(members);
};

/** A copy without what stands under a key such as `apiKey`, or looks like a credential. A `SecretRef` stays. */
export const redactMigrationValue = (value: unknown): unknown => hide(value, []);

/** A config patch's value has no key of its own: the end of its path is that. */
const hasSecretValue = ({ sensitive, details }: MigrationItem): boolean =>
  isRecord(details) &&
  details.value !== undefined &&
  (sensitive === true || (Array.isArray(details.path) && SECRET_KEY.test(String(details.path.at(-1)))));

export const redactMigrationItem = (item: MigrationItem): MigrationItem =>
  redactMigrationValue(
    hasSecretValue(item) ? { ...item, details: { ...item.details, value: REDACTED } } : item,
  ) as MigrationItem;

export const redactMigrationPlan = <Plan extends MigrationPlan>(plan: Plan): Plan => ({
  ...(redactMigrationValue({ ...plan, items: [] }) as Plan),
  items: plan.items.map(redactMigrationItem),
});
