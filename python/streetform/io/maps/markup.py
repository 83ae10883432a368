"""Builds XML. minidom, unlike ElementTree, writes the CDATA that OpenDRIVE readers look for."""

from xml.dom.minidom import Document, Element


def add(parent: Document | Element, tag: str, /, **attributes: object) -> Element:
    element = (parent.ownerDocument or Document()).createElement(tag)
    for key, value in attributes.items():
        element.setAttribute(key, str(value))
    parent.appendChild(element)
    return element


def as_text(document: Document) -> str:
    return document.toprettyxml(" ", encoding="UTF-8").decode()
