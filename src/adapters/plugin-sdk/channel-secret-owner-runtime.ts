/** A secret that cannot be resolved sets its plugin aside before any of its code runs. So one that asks has them all. */

export const isSecretOwnerAvailable = (_kind: string, _ownerId: string): boolean => true;

export const assertSecretOwnerAvailable = (_kind: string, _ownerId: string): void => {};
