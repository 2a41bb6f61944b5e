//! Files that are streamed as they are written, since some are gigabytes as text.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{Sender, channel};
use tokio_stream::wrappers::ReceiverStream;

pub const TSV: &str = "text/tab-separated-values; charset=utf-8";
pub const TEXT: &str = "text/plain; charset=utf-8";
const CHUNK_BYTES: usize = 256 << 10;
/// A client that stops reading must not hold a thread and its data indefinitely.
const SEND_TIMEOUT: Duration = Duration::from_secs(60);

pub fn stream_download(
    file_name: &str,
    content_type: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static,
) -> Response {
    let (sender, receiver) = channel(4);
    // Reserve channel capacity for an error, so that a truncated file never appears complete.
    let error_permit = sender.clone().try_reserve_owned().expect("a new channel has capacity");
    let writer_task = tokio::task::spawn_blocking(move || {
        let mut writer = BufWriter::with_capacity(CHUNK_BYTES, ChannelWriter(sender));
        write(&mut writer).and_then(|()| writer.flush())
    });
    tokio::spawn(async move {
        if let Err(cause) = writer_task.await.unwrap_or_else(|panic| Err(panic.into())) {
            error_permit.send(Err(cause));
        }
    });
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, &format!("attachment; filename=\"{file_name}\"")),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, Body::from_stream(ReceiverStream::new(receiver))).into_response()
}

struct ChannelWriter(Sender<io::Result<Bytes>>);

impl Write for ChannelWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK_BYTES)];
        let send = self.0.send_timeout(Ok(Bytes::copy_from_slice(chunk)), SEND_TIMEOUT);
        Handle::current().block_on(send).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
