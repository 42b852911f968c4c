//! Sells a stadium's seats over HTTP. Every rule of the sale is the book's: this program only says
//! who is asking, and passes the question on.
#![forbid(unsafe_code)]

mod accounts;
mod admission;
mod bot_check;
mod client;
mod cookies;
mod pages;
mod provider;
mod refunds;
mod refusal;
mod routes;
mod rush;
mod secrets;
mod service;
mod stadium;
mod tables;

use std::process::ExitCode;

use argh::FromArgs;

/// Sells a stadium's seats over HTTP.
#[derive(FromArgs)]
struct Arguments {
    #[argh(subcommand)]
    command: Command,
}

#[derive(FromArgs)]
#[argh(subcommand)]
enum Command {
    Serve(service::Serve),
    Rush(rush::Rush),
    Check(rush::Check),
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match argh::from_env::<Arguments>().command {
        Command::Serve(serve) => serve.run().await,
        Command::Rush(rush) => rush.run().await,
        Command::Check(check) => check.run(),
    };
    if let Err(error) = &outcome {
        eprintln!("ticket-service: {error:#}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
