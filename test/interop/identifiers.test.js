// The identifiers that templates make by rule, against the validators of python-stdnum.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf } from '../generate/support.js';
import { stdnum } from '../support/python.js';

/** A path, and then its validator's module. */
const VALIDATORS = `argentina.docs.dni ar.dni, argentina.tax.cuil ar.cuit, argentina.tax.cuit ar.cuit, austria.tax.vat at.uid,
  belgium.tax.vat be.vat, brazil.tax.cnpj br.cnpj, brazil.tax.cpf br.cpf, canada.docs.sin ca.sin, chile.docs.run cl.rut,
  colombia.tax.nit co.nit, common.book.isbn10 isbn, common.book.isbn13 isbn, common.device.iccid luhn,
  common.device.imei imei, common.finance.bic bic, common.finance.iban iban, common.logistics.container_iso6346 iso6346,
  common.payment.card.pan luhn, common.periodical.issn issn, common.product.ean13 ean, common.product.gtin14 ean,
  common.product.upc_a ean, croatia.tax.vat hr.oib, dominican_republic.docs.cedula do.cedula,
  dominican_republic.tax.rnc do.rnc, ecuador.docs.ci ec.ci, ecuador.tax.ruc ec.ruc, finland.tax.vat fi.alv,
  france.tax.siren fr.siren, france.tax.vat fr.tva, germany.tax.vat de.vat, greece.tax.vat gr.vat,
  hungary.tax.vat hu.anum, italy.tax.vat it.iva, mexico.tax.rfc mx.rfc, paraguay.tax.ruc py.ruc, peru.tax.ruc pe.ruc,
  poland.docs.pesel pl.pesel, poland.tax.nip pl.nip, poland.tax.vat pl.nip, portugal.tax.vat pt.nif,
  russia.tax.inn_org ru.inn, russia.tax.inn_person ru.inn,
  slovenia.tax.vat si.ddv, spain.docs.dni es.dni, spain.docs.nie es.nie, spain.tax.cif es.cif, spain.tax.vat es.nif,
  sweden.tax.vat se.vat, uruguay.tax.rut uy.rut, usa.docs.ssn us.ssn, usa.finance.aba_routing us.rtn,
  usa.tax.ein us.ein, venezuela.tax.rif ve.rif`;

const VALIDATE = `
import importlib, sys
for case in sys.argv[1:]:
    path, module, *numbers = case.split(' ')
    options = {'validate_check_digits': True} if module == 'mx.rfc' else {}
    is_valid = importlib.import_module('stdnum.' + module).is_valid
    bad = [number for number in numbers if not is_valid(number, **options)]
    print(path, len(bad), *bad[:2])
`;

test('identifiers pass the validators of python-stdnum', async () => {
  const pairs = VALIDATORS.split(/,\s+/).map((pair) => pair.split(' '));
  const cases = [];
  for (const [path, module] of pairs) {
    cases.push([path, module, ...(await cellsOf(`type="template" value="${path}"`, 500))].join(' '));
  }
  assert.deepEqual(
    stdnum(VALIDATE, ...cases)
      .trim()
      .split('\n'),
    pairs.map(([path]) => `${path} 0`),
  );
});
