import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { formatIssues } from "../../src/domain/data.js";
import { readLease } from "../../src/domain/workers/lease.js";
import { fc } from "../support/property.js";
import { PRIVATE_KEY, SSH } from "./support.js";

const withSsh = (members: object) => readLease({ leaseId: "l", ssh: { ...SSH, ...members } });

it("keeps only the members that it knows", () => {
  const given = { leaseId: "l", secret: 1, ssh: { ...SSH, privateKey: PRIVATE_KEY, hostKey: ` ${SSH.hostKey} ` } };
  expect(readLease(given)).toEqual(Either.right({ leaseId: "l", ssh: SSH }));
});

it.each([
  ["host", ["::1", "fe80::1%eth0", "a-1.example.test"], ["-oProxyCommand=x", "a b", "u@h", "a\nb", "$(x)", "", 1]],
  ["user", ["ec2-user", "a.b@corp"], ["-l", "a b", "a;b", "%d", ""]],
  ["port", [1, 65_535], [0, 65_536, 1.5, "22"]],
  [
    "hostKey",
    ["ecdsa-sha2-nistp256 AAAA+/8=", "sk-ssh-ed25519@openssh.com AAAA"],
    [
      `h ${SSH.hostKey}`,
      `${SSH.hostKey} me@h`,
      `${SSH.hostKey}\n`,
      "ssh-rsa\nAAAA",
      "ssh-rsa",
      "host AAAA",
      PRIVATE_KEY,
    ],
  ],
  [
    "keyRef",
    [{ source: "file", provider: "vault", id: "/a b" }],
    [PRIVATE_KEY, { ...SSH.keyRef, id: PRIVATE_KEY }, { ...SSH.keyRef, value: PRIVATE_KEY }, undefined],
  ],
])("judges %s, and names it without its value", (name, good: any[], bad: any[]) => {
  for (const value of good) expect(Either.getOrThrow(withSsh({ [name]: value })).ssh?.[name]).toEqual(value);
  const issues = bad.map((value) => formatIssues([Either.getOrThrow(Either.flip(withSsh({ [name]: value })))]));
  expect([...new Set(issues)]).toEqual([expect.stringContaining(`ssh.${name}`)]);
});

it("needs an id, and exactly one way in", () => {
  const node = { deviceId: "d" };
  for (const given of [
    null,
    { ssh: SSH },
    { leaseId: " ", node },
    { leaseId: "l" },
    { leaseId: "l", ssh: SSH, node },
  ]) {
    expect(Either.isLeft(readLease(given))).toBe(true);
  }
});

it("lets through no host or user that ssh could take for an option, or for two words", () => {
  const word = fc.stringOf(fc.constantFrom(..."-a1. \n=@:"), { maxLength: 5 });
  fc.assert(
    fc.property(fc.constantFrom("host", "user"), word, (name, value) => {
      const lease = withSsh({ [name]: value });
      if (Either.isRight(lease)) expect(lease.right.ssh?.[name]).toMatch(/^[^-\s]\S*$/);
    }),
    { numRuns: 1_000 },
  );
});
