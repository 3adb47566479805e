//! What the end of a QUIC connection means to a session.

use lockjoint_session::internal::shortened;
use lockjoint_transport::CloseCode;
use quinn_proto::{ConnectionError, TransportErrorCode};

use super::{QuicError, config};

/// The code that the peer closed with, if it was the application that closed.
pub(super) fn code(error: &ConnectionError) -> Option<CloseCode> {
    let ConnectionError::ApplicationClosed(close) = error else { return None };
    CloseCode::of(close.error_code.into_inner())
}

/// `None` for a loss that a new connection may make good.
pub(super) fn failure(error: ConnectionError) -> Option<QuicError> {
    Some(match (code(&error), error) {
        (Some(CloseCode::Done | CloseCode::Gone), _) => return None,
        (Some(CloseCode::WrongSecret), _) => QuicError::WrongSecret,
        (Some(CloseCode::Full), _) => QuicError::Full,
        (_, ConnectionError::ApplicationClosed(close)) => {
            QuicError::Protocol(shortened(&String::from_utf8_lossy(&close.reason)))
        }
        (_, ConnectionError::TransportError(error)) if error.code == config::wrong_host_code() => QuicError::WrongHost,
        (_, ConnectionError::ConnectionClosed(close)) => match close.error_code {
            TransportErrorCode::CONNECTION_REFUSED => QuicError::Full,
            // The handshake was given up, or the client's address changed in the middle of it.
            TransportErrorCode::APPLICATION_ERROR | TransportErrorCode::INVALID_TOKEN => return None,
            _ => QuicError::Protocol(shortened(&close.to_string())),
        },
        (_, ConnectionError::Reset | ConnectionError::TimedOut | ConnectionError::LocallyClosed) => return None,
        (_, error) => QuicError::Protocol(shortened(&error.to_string())),
    })
}
