export const workerCodes = {
  worker_not_found: ["No worker has that id.", "See `chela workers list`."],
  worker_profile_not_found: ["No worker profile has that name.", "Add it under `cloudWorkers.profiles`."],
  worker_profile_invalid: [
    "The profile was refused, by its provider or by the host. It is not tried again.",
    "Correct the profile, and create a worker with a new key.",
  ],
  worker_key_reused: ["The idempotency key belongs to a request for another profile.", "Use a new key."],
  worker_provider_missing: [
    "No enabled plugin registers the worker provider.",
    "Enable its plugin, or see `chela plugins doctor`.",
  ],
  worker_provider_failed: [
    "A call to the provider threw, was cut short or took over 5 minutes.",
    "Mend the cause. A running host tries again, and so does a repeat of the request.",
  ],
  worker_provision_failed: [
    "The provider gave up on a worker that it had begun to set up.",
    "Mend the cause, and create a worker with a new key.",
  ],
  worker_lease_invalid: [
    "The provider gave a malformed lease, which is torn down.",
    "Correct the provider, and create a worker with a new key.",
  ],
  worker_orphaned: [
    "The provider no longer knows a lease that nobody asked to destroy.",
    "Look for the machine at the provider. `chela workers destroy` asks it to release the lease.",
  ],
  worker_not_ready: ["The worker is not ready, or has no SSH endpoint.", "See `chela workers list`."],
  worker_identity_failed: [
    "The provider's `resolveSshIdentity` failed, or gave no identity.",
    "Mend the provider. No other source of keys is tried.",
  ],
  worker_host_key_mismatch: [
    "The machine did not show the lease's host key, so nothing was run.",
    "Destroy the worker, and create another.",
  ],
  worker_ssh_failed: [
    "`ssh` could not be started, connect or sign in, lost its connection, or was stopped.",
    "Check that OpenSSH's client is installed, and that the worker can be reached.",
  ],
} as const;
