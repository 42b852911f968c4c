//! The `serve` command.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use argh::FromArgs;
use cookie::SameSite;
use holdbook::Operations;
use holdbook::ticketing::ConfigurePerformance;
use holdbook_store::{OpenOptions, Store, Worker};
use tokio::net::TcpListener;

use crate::client::Client;
use crate::provider::Provider;
use crate::secrets::{Secrets, random_text};
use crate::stadium::{self, BLOCKS, PERFORMANCE};
use crate::{pages, routes};

/// The line that says the service is ready, up to its address.
pub const LISTENING: &str = "Listening on http://";

/// Serves the sale on 127.0.0.1.
#[derive(FromArgs)]
#[argh(subcommand, name = "serve")]
pub struct Serve {
    /// a sqlite:/// or postgresql:// URL (sqlite:///tickets.db)
    #[argh(option, default = "\"sqlite:///tickets.db\".into()")]
    database: String,
    /// the name of the book (tickets)
    #[argh(option, default = "\"tickets\".into()")]
    book: String,
    /// the port, or 0 for any free one (8080)
    #[argh(option, default = "8080")]
    port: u16,
    /// the folder of the keys, which are made if they are missing (secrets)
    #[argh(option, default = "\"secrets\".into()")]
    secrets: PathBuf,
    /// the folder of widget.js and widget.wasm, without which no pages are served
    #[argh(option)]
    widget: Option<PathBuf>,
    /// strict, lax, or none to run in another site's frame (lax)
    #[argh(option, default = "SameSite::Lax", from_str_fn(same_site))]
    same_site: SameSite,
    /// how many of the stadium's blocks are on sale (107)
    #[argh(option, default = "BLOCKS")]
    blocks: usize,
    /// sets how many buyers are admitted each second
    #[argh(option)]
    admit_per_second: Option<i64>,
    /// sets how many buyers may be inside at once
    #[argh(option)]
    max_inside: Option<i64>,
    /// sets how long a hold lasts
    #[argh(option)]
    hold_seconds: Option<i64>,
    /// sets the time to pay
    #[argh(option)]
    payment_seconds: Option<i64>,
    /// stops when standard input closes, so as never to outlive a parent
    #[argh(switch)]
    attached: bool,
}

fn same_site(text: &str) -> Result<SameSite, String> {
    match text {
        "strict" => Ok(SameSite::Strict),
        "lax" => Ok(SameSite::Lax),
        "none" => Ok(SameSite::None),
        _ => Err("must be strict, lax or none".into()),
    }
}

/// What all requests share. None of it is state of the sale, so any process can answer any request.
pub struct Service {
    pub book: Store,
    pub secrets: Secrets,
    pub same_site: SameSite,
    pub provider: Provider,
    pub blocks: usize,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        ensure!((1..=BLOCKS).contains(&self.blocks), "--blocks must be 1 to {BLOCKS}");
        if self.attached {
            std::thread::spawn(|| {
                std::io::stdin().lines().take_while(Result::is_ok).for_each(drop);
                // Every answer was committed before it was sent, so there is nothing to finish.
                std::process::exit(0);
            });
        }
        let pages = self.widget.as_deref().map(pages::router).transpose()?.unwrap_or_default();
        let secrets = Secrets::in_folder(&self.secrets)?;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, self.port));
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let address = listener.local_addr()?;

        let book = open_book(&self.database, &self.book).await?;
        stadium::put_on_sale(&book, self.blocks).await.context("cannot put the stadium on sale")?;
        let mut settings = ConfigurePerformance::new(PERFORMANCE);
        (settings.admit_per_second, settings.max_inside) = (self.admit_per_second, self.max_inside);
        (settings.hold_seconds, settings.payment_seconds) =
            (self.hold_seconds, self.payment_seconds);
        book.ticketing().configure_performance(random_text()?, settings).await?;

        let client = Client::new(vec![address]);
        let provider = Provider::new(client, secrets.webhook.clone(), Duration::from_secs(5));
        tokio::spawn(Worker::new(book.clone()).run_until(std::future::pending::<()>()));
        let Self { same_site, blocks, .. } = self;
        let service = Arc::new(Service { book, secrets, same_site, provider, blocks });
        println!("{LISTENING}{address}");
        Ok(axum::serve(listener, routes::router(service).merge(pages)).await?)
    }
}

pub async fn open_book(database: &str, name: &str) -> Result<Store> {
    // Long enough to start while another process is still adding the stadium.
    let options = OpenOptions::new(name).lock_timeout(Duration::from_secs(60));
    options.open(database).await.context("cannot open the book")
}
