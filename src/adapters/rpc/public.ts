/** `chela/rpc`: the operations of a gateway, and a typed client for them. */

export {};
