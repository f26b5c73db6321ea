/** What a worker provider may answer. An issue names the member and the rule, and never shows a value. */
import * as Either from "effect/Either";
import { asSecretRef } from "../config/secret-ref.js";
import type { WorkerLease, WorkerSshIdentity } from "../contract/providers.js";
import type { SecretRef } from "../contract/values.js";
import { type Issue, isText } from "../data.js";
import { all, either, matching, object, oneOf, optional, type Shape, text, where } from "../shape.js";

const MAX_LEASE_ID_LENGTH = 4_096;

export const holdsPrivateKey = (text: string): boolean => /-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(text);

const isLeaseId = (value: unknown): value is string =>
  isText(value) && value.length <= MAX_LEASE_ID_LENGTH && !holdsPrivateKey(value);

const isKeyRef = (value: unknown): boolean => {
  const ref = asSecretRef(value);
  return ref !== undefined && [ref.id, ref.provider].every((name) => /^.{1,256}$/.test(name) && !holdsPrivateKey(name));
};

const HOST_KEY = /^[ \t]*(ssh|ecdsa-sha2|sk)-[\w@.-]{1,64}[ \t]+[A-Za-z0-9+/]{4,16000}={0,2}[ \t]*$/;

const leaseId = where(isLeaseId, `must be a name of 1 to ${MAX_LEASE_ID_LENGTH} characters`);

/** Neither a host nor a user can be taken for an option of `ssh`, or for more than one word. */
const ssh = object({
  host: matching(/^[\w:][\w.:%-]{0,252}$/, "must be a host name or an IP address"),
  port: where((port) => Number.isInteger(port) && Number(port) >= 1 && Number(port) <= 65_535, "must be 1 to 65535"),
  user: matching(/^\w[\w.@+-]{0,254}$/, "must be a user name"),
  hostKey: where(
    (key) => typeof key === "string" && HOST_KEY.test(key),
    'must be "algorithm base64" on one line, with no host name or comment',
  ),
  keyRef: where(isKeyRef, "must be a SecretRef, and never the key itself"),
});

const lease: Shape = all(
  object({
    leaseId,
    ssh: optional(ssh),
    node: optional(object({ deviceId: matching(/^\S{1,256}$/, "must be an id") })),
  }),
  where((given) => !(given as WorkerLease).ssh !== !(given as WorkerLease).node, "must have either ssh or node"),
);

/** A copy with only the known members, so that nothing else that the provider put there is ever stored. */
export const readLease = (given: unknown): Either.Either<WorkerLease, Issue> => {
  const issue = lease(given);
  if (issue) return Either.left(issue);
  const { leaseId, ssh, node } = given as WorkerLease;
  if (!ssh) return Either.right({ leaseId, node: { deviceId: String(node?.deviceId).trim() } });
  return Either.right({
    leaseId,
    ssh: {
      host: ssh.host.trim(),
      port: ssh.port,
      user: ssh.user.trim(),
      hostKey: ssh.hostKey.trim().replace(/\s+/, " "),
      keyRef: asSecretRef(ssh.keyRef) as SecretRef,
    },
  });
};

/** The handle for a teardown, from a lease however malformed, an allocation or a provider's error. */
export const leaseIdIn = (given: unknown): string | undefined =>
  [(given as Partial<WorkerLease> | null | undefined)?.leaseId].find(isLeaseId);

const STATUSES = ["active", "dormant", "destroyed", "unknown"] as const;

export type LeaseStatus = (typeof STATUSES)[number];

export const isAlive = (status: LeaseStatus): boolean => status === "active" || status === "dormant";

export const readStatus = (given: unknown): Either.Either<LeaseStatus, Issue> => {
  const issue = object({ status: oneOf(...STATUSES) })(given);
  return issue ? Either.left(issue) : Either.right((given as { status: LeaseStatus }).status);
};

const identity = all(
  object({ kind: oneOf("path", "material") }),
  either(
    (given) => (given as WorkerSshIdentity).kind === "path",
    object({ path: where((path) => isText(path) && !holdsPrivateKey(path), "must be a file's path") }),
    object({ contents: text }),
  ),
);

export const readIdentity = (given: unknown): Either.Either<WorkerSshIdentity, Issue> => {
  const issue = identity(given);
  return issue ? Either.left(issue) : Either.right(given as WorkerSshIdentity);
};
