// What wasm-bindgen writes for src/lib.rs. The build says where it is.

declare module "wasm-glue" {
  export default function instantiate(source: {
    module_or_path: Promise<Response> | Uint8Array;
  }): Promise<{ __stack_pointer: WebAssembly.Global }>;
  export function lastPanic(): string | undefined;
  export function rule(name: string, input: string): string;
  export class Relay {
    constructor(books: number);
    step(): string;
    resume(result: string): void;
  }
  export class Memory {
    constructor(options: string, exported?: string);
    call(operation: string, input: string, now: number): string;
    close(): void;
  }
}
