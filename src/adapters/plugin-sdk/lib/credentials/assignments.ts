/** A collector finds the secret references in config, and lists for whoever resolves them where each value goes. */
import type { Open, SecretRef } from "../../../../domain/contract/values.js";
import { coerceSecretRef, type SecretDefaults } from "./secret-input.js";

/** Who is out of action if the secret cannot be had. */
export interface SecretOwner {
  ownerKind: string;
  ownerId: string;
  requiredForGateway: boolean;
  disposition: "isolate" | "fail-closed";
}

export interface SecretAssignment extends SecretOwner {
  ref: SecretRef;
  path: string;
  expected: "string" | "string-or-object";
  apply: (value: unknown) => void;
  applyUnavailable?: () => void;
}

export interface SecretWarning {
  code: string;
  path: string;
  message: string;
}

export type ResolverContext = Open<{
  warnings: SecretWarning[];
  warningKeys: Set<string>;
  assignments: SecretAssignment[];
}>;

export const pushAssignment = (context: ResolverContext, assignment: SecretAssignment): void => {
  context.assignments.push(assignment);
};

/** Each warning once. */
export const pushWarning = (context: ResolverContext, warning: SecretWarning): void => {
  const key = [warning.code, warning.path, warning.message].join(":");
  if (context.warningKeys.has(key)) return;
  context.warningKeys.add(key);
  context.warnings.push(warning);
};

export const pushInactiveSurfaceWarning = (params: {
  context: ResolverContext;
  path: string;
  details?: string | undefined;
}): void => {
  const { context, path, details } = params;
  const why = details?.trim() ? details : "nothing that is enabled uses this secret, so it is not read.";
  pushWarning(context, { code: "SECRETS_REF_IGNORED_INACTIVE_SURFACE", path, message: `${path}: ${why}` });
};

/** A literal needs nothing. A reference that is not `active` gets a warning, and is not resolved. */
export const collectSecretInputAssignment = (
  params: Pick<SecretAssignment, "path" | "expected" | "apply" | "applyUnavailable"> & {
    value: unknown;
    defaults: SecretDefaults | undefined;
    context: ResolverContext;
    active?: boolean;
    inactiveReason?: string | undefined;
    owner?: SecretOwner | undefined;
  },
): void => {
  const { context, path, expected, apply, applyUnavailable, owner } = params;
  const ref = coerceSecretRef(params.value, params.defaults);
  if (!ref) return;
  if (params.active === false) {
    pushInactiveSurfaceWarning({ context, path, details: params.inactiveReason });
    return;
  }
  pushAssignment(context, {
    ref,
    path,
    expected,
    ownerKind: owner?.ownerKind ?? "unknown",
    ownerId: owner?.ownerId ?? path,
    requiredForGateway: owner?.requiredForGateway ?? false,
    disposition: owner?.disposition ?? "isolate",
    apply,
    ...(applyUnavailable && { applyUnavailable }),
  });
};
