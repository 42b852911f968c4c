// What wasm-bindgen writes for src/lib.rs. The build says where it is.

declare module "widget-glue" {
  export default function instantiate(source: {
    module_or_path: Promise<Response> | Uint8Array;
  }): Promise<unknown>;
  export class Countdown {
    static of(kind: string, steady: number, wall: number): Countdown | undefined;
    tick(steady: number, wall: number): string;
    answered(poll: number, reply: string, steady: number, wall: number): boolean;
    failed(poll: number, steady: number, wall: number): void;
    refresh(): void;
    free(): void;
  }
}
