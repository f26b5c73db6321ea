import type { SecurityAuditFinding } from "../contract/maintenance.js";
import { listOf, object, oneOf, optional, string, text } from "../shape.js";
import type { Suppression } from "./settings.js";

export type Finding = SecurityAuditFinding;
export type Severity = Finding["severity"];

const SEVERITIES = ["critical", "warn", "info"] as const;

export const findingsShape = listOf(
  object({
    checkId: text,
    severity: oneOf(...SEVERITIES),
    title: string,
    detail: string,
    remediation: optional(string),
  }),
);

export interface AuditReport {
  readonly ts: number;
  readonly summary: Readonly<Record<Severity, number>>;
  /** The gravest first. */
  readonly findings: ReadonlyArray<Finding>;
  readonly suppressedFindings?: ReadonlyArray<Finding & { readonly suppression: { readonly reason?: string } }>;
}

const includes = (whole: string, part = ""): boolean => whole.toLowerCase().includes(part.toLowerCase());

const covers = ({ checkId, titleIncludes, detailIncludes }: Suppression, finding: Finding): boolean =>
  checkId === finding.checkId && includes(finding.title, titleIncludes) && includes(finding.detail, detailIncludes);

/** A report that was filtered says so, in a finding that cannot be suppressed. */
export const auditReport = (
  all: ReadonlyArray<Finding>,
  suppressions: ReadonlyArray<Suppression>,
  ts: number,
): AuditReport => {
  const ruleFor = (finding: Finding) => suppressions.find((rule) => covers(rule, finding));
  const suppressedFindings = all
    .filter(ruleFor)
    .map((finding) => ({ ...finding, suppression: { reason: ruleFor(finding)?.reason } }));
  const active = all.filter((finding) => !ruleFor(finding));
  if (suppressions.length > 0) {
    active.push({
      checkId: "security.audit.suppressions.active",
      severity: "info",
      title: "This report is filtered",
      detail: `security.audit.suppressions hides ${suppressedFindings.length} of the findings.`,
      remediation: "See suppressedFindings under --json.",
    });
  }
  const of = (severity: Severity) => active.filter((finding) => finding.severity === severity);
  return {
    ts,
    summary: { critical: of("critical").length, warn: of("warn").length, info: of("info").length },
    findings: SEVERITIES.flatMap(of),
    ...(suppressedFindings.length > 0 && { suppressedFindings }),
  };
};
